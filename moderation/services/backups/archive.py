"""The backup file: a zip with a manifest, and each table as JSON Lines. Zip's own checksums guard them."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from lexicon.engine.files.errors import ZIP_ERRORS
from menshen.support.errors import Refusal

FORMAT = 1
MANIFEST = "menshen-backup.json"
CHUNK_BYTES = 2**20
# What `zipfile` raises for a damaged byte depends on the header that it falls in.
UNREADABLE = (*ZIP_ERRORS, EOFError, KeyError, ValueError, RuntimeError, OSError)
Row = Sequence[Any]


class StoredTable(msgspec.Struct):
    columns: list[str]
    rows: int
    last_id: int  # the highest that was ever given out, or 0


class Manifest(msgspec.Struct):
    format: int
    made_at: Annotated[datetime, msgspec.Meta(tz=True)]
    database: str
    migrations: Annotated[list[tuple[str, str]], msgspec.Meta(min_length=1)]
    tables: dict[str, StoredTable]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


class _Format(msgspec.Struct):
    format: int


@contextmanager
def new_archive(path: Path) -> Iterator[ZipFile]:
    """An archive that only its owner can read. It takes the name `path` once it is whole and on the disk."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:40]}.", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def write_table(archive: ZipFile, table: str, rows: Iterable[Row]) -> int:
    encode, count = msgspec.json.Encoder(uuid_format="hex").encode, 0
    member: Any = archive.open(_member(table), "w", force_zip64=True)
    with io.BufferedWriter(member, CHUNK_BYTES) as lines:
        for row in rows:
            lines.write(encode(row) + b"\n")
            count += 1
    return count


def write_manifest(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


def is_backup(path: Path) -> bool:
    """Spreadsheets and wheels are zips too."""
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except BadZipFile:
        return False


def verify(path: Path) -> Manifest:
    """Read the whole file, and refuse it unless it is an intact backup in a format that this release knows."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    try:
        with file, ZipFile(file) as archive:
            stored = archive.read(MANIFEST)
            if (number := msgspec.json.decode(stored, type=_Format).format) != FORMAT:
                raise Refusal(f"{path} was made by a newer release: its format is {number}, not {FORMAT}.")
            manifest = msgspec.json.decode(stored, type=Manifest)
            for name, table in manifest.tables.items():
                if sum(lines.count(b"\n") for lines in _chunks(archive, name)) != table.rows:
                    raise ValueError(f"{name} should have {table.rows:,} rows")
    except UNREADABLE as error:
        raise Refusal(f"{path} is damaged, cut short, or not a backup: {error}.") from error
    return manifest


def read_table(archive: ZipFile, table: str, types: Sequence[Any]) -> Iterator[list[Row]]:
    """The rows, a chunk at a time, with values of the columns' `types`."""
    decoder = msgspec.json.Decoder(GenericAlias(tuple, tuple(types)))
    return map(decoder.decode_lines, _chunks(archive, table))


def _member(table: str) -> str:
    return f"{table}.jsonl"


def _chunks(archive: ZipFile, table: str) -> Iterator[bytes]:
    with archive.open(_member(table)) as member:
        while lines := member.read(CHUNK_BYTES) + member.readline():
            yield lines
