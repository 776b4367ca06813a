"""Byte streams, and the files packed in them. Nothing is ever extracted to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any, Self

from lexicon.engine.files.errors import InputError, reading
from lexicon.engine.files.tables import join_chunks
from lexicon.engine.files.workbook import ZIP_MAGIC, is_workbook
from moderation.engine.limits import FREE_EXPANSION_BYTES, MAX_ARCHIVE_DEPTH, MAX_EXPANSION, MAX_NESTED_ZIP_BYTES
from moderation.engine.records.paths import is_clutter

_CHUNK_BYTES = 2**16
_PACKED_AHEAD = 2**17
_UNPACKED_AHEAD = MAX_EXPANSION * _PACKED_AHEAD
_COMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"BZh\d1AY&SY"): bz2.open,
    re.compile(rb"\xfd7zXZ\0"): lzma.open,
}


class Meter(io.RawIOBase):
    """Counts what is read from an outermost file, for progress and to notice a decompression bomb."""

    def __init__(self, stream: io.BufferedIOBase, on_bytes: Callable[[int], None]) -> None:
        self._stream, self._on_bytes = stream, on_bytes
        self.packed = self._unpacked = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto1(buffer)
        self.packed += count
        self._on_bytes(count)
        return count

    def count_unpacked(self, name: str, count: int) -> None:
        self._unpacked += count
        if self._unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self.packed):
            raise InputError(
                f"{name}: unpacks to more than {MAX_EXPANSION} times its size; if that is right, unpack it yourself"
            )


class Source:
    """A named stream whose first bytes can be looked at before it is read."""

    def __init__(self, name: str, read: Callable[[int], bytes], *, file: IO[bytes] | None = None) -> None:
        self.name, self.file, self._read = name, file, read
        self.head = b""
        self.extend_head()

    def extend_head(self) -> bool:
        """Wait for more bytes; False at the end."""
        more = self._read_some(_CHUNK_BYTES)
        self.head += more
        return bool(more)

    def chunks(self) -> Iterator[bytes]:
        """The bytes as they arrive."""
        chunk, self.head = self.head, b""
        while chunk:
            yield chunk
            chunk = self._read_some(_CHUNK_BYTES)

    def read(self, size: int) -> bytes:
        """`size` bytes, or fewer at the end."""
        pieces, self.head = [self.head[:size]], self.head[size:]
        size -= len(pieces[0])
        while size and (piece := self._read_some(min(size, _CHUNK_BYTES))):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _read_some(self, size: int) -> bytes:
        with reading(self.name):
            return self._read(size)


def unpack(name: str, meter: Meter) -> Iterator[Source]:
    """The plain files in a stream, in order. Each must be read before the next is asked for."""
    file = io.BufferedReader(meter)
    return _unpack(Source(name, file.read1, file=file), meter, depth=0)


def _unpack(source: Source, meter: Meter, depth: int) -> Iterator[Source]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise InputError(f"{source.name}: packed more than {MAX_ARCHIVE_DEPTH} layers deep")
    if source.head.startswith(ZIP_MAGIC):
        members = _zip_members(source, meter)
    elif source.head[257:263] in (b"ustar\0", b"ustar "):
        members = _tar_members(source)
    elif opener := next((opener for magic, opener in _COMPRESSORS.items() if magic.match(source.head)), None):
        members = iter([_expanding(source.name, opener(source), meter)])
    else:
        yield source
        return
    with reading(source.name):
        for member in members:
            yield from [member] if isinstance(member, _Workbook) else _unpack(member, meter, depth + 1)


class _Workbook(Source):
    """A zip that is one table, and so is not unpacked further."""


def _expanding(name: str, stream: Any, meter: Meter) -> Source:
    """Unpacks well ahead of its reader, so that a bomb is refused before its contents are worked through."""
    ahead = io.BytesIO()

    def read(size: int) -> bytes:
        nonlocal ahead
        if data := ahead.read(size):
            return data
        ahead, enough = io.BytesIO(), meter.packed + _PACKED_AHEAD
        while meter.packed < enough and ahead.tell() < _UNPACKED_AHEAD and (data := stream.read(_CHUNK_BYTES)):
            meter.count_unpacked(name, ahead.write(data))
        ahead.seek(0)
        return ahead.read(size)

    return Source(name, read)


def _zip_members(source: Source, meter: Meter) -> Iterator[Source]:
    file = source.file
    if file is None or not file.seekable():
        file = io.BytesIO(join_chunks(source.name, source.chunks(), MAX_NESTED_ZIP_BYTES))
    with zipfile.ZipFile(file) as archive:
        if is_workbook(archive):
            file.seek(0)
            yield _Workbook(source.name, file.read)
            return
        if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
            raise InputError(f"{source.name}: an office document that is not xlsx; save it as xlsx, CSV or text")
        for member in archive.infolist():
            if not member.is_dir() and not is_clutter(member.filename):
                with archive.open(member) as stream:
                    yield _expanding(f"{source.name}/{member.filename}", stream, meter)


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the end of the archive, and so drops the rest in silence."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from error


def _tar_member(name: str, stream: Any, size: int) -> Source:
    """The next bytes of a tar. `extractfile` would cost more than reading the mail in them."""

    def read(count: int) -> bytes:
        nonlocal size
        count = min(count, size)
        data: bytes = stream.read(count) if count > 0 else b""
        if len(data) < count:
            raise EOFError("the archive ends inside this file")
        size -= count
        return data

    return Source(name, read)


def _tar_members(source: Source) -> Iterator[Source]:
    stream: Any = source
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader, errors="replace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with the archive
            name = f"{source.name}/{member.name}"
            if member.issparse():
                raise InputError(f"{name}: a sparse file, which holds no text")
            if member.isfile() and not is_clutter(member.name):
                yield _tar_member(name, archive.fileobj, member.size)
    while source.read(_CHUNK_BYTES):  # a compressor's checksum comes last
        pass
