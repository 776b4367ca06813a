"""Bytes to lines of text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lexicon.engine.files.errors import InputError

MAX_LINE_LENGTH = 4_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs", "cp1252")
_SAMPLE_BYTES = 4000
_CHINESE_RUN = re.compile(rb"[\xb0-\xf7][\x80-\xfe]{3}")
_ASCII = bytes(range(128))


def format_suffix(name: str) -> str:
    """A file name's extension in lower case, without its compressor's."""
    _, dot, suffix = name.lower().removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz").rpartition(".")
    return dot + suffix


def detect_encoding(data: bytes) -> str | None:
    """The encoding of a text's first bytes, or None if they are not text."""
    import chardet  # noqa: PLC0415 - slow to import, and ASCII never needs it

    if b"\0" not in data:  # a long ASCII start would fill the sample
        data = data[max(0, len(data) - len(data.lstrip(_ASCII)) - 100) :]
    sample = data[:_SAMPLE_BYTES]
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    # One broken character rules the Chinese encodings out for chardet, and cp1252 would turn it all into nonsense.
    if encoding == "cp1252" and _CHINESE_RUN.search(sample):
        return min(("utf-8", "gb18030"), key=lambda each: sample.decode(each, "replace").count("\ufffd"))
    return encoding


def read_lines(name: str, chunks: Iterable[bytes]) -> Iterator[list[str]]:
    """The lines that each chunk completes, as soon as it does. Only CR, LF and CRLF end a line."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = None
    unfinished, count = "", 0
    chunks = filter(None, chunks)
    for chunk in chain(chunks, [b""]):
        # ASCII says nothing of the encoding, so the choice waits for the first chunk that holds more.
        if decoder is None and (not chunk.isascii() or b"\0" in chunk):
            if b"\n" not in chunk.lstrip(_ASCII):  # half a character is too little to go by
                chunk += next(chunks, b"")
            encoding = detect_encoding(chunk) or "utf-8"
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(chunk, final=not chunk) if decoder else chunk.decode("ascii")
        except UnicodeDecodeError as error:
            line = count + error.object[: error.start].count(b"\n") + 1
            raise InputError(f"{name}, line {line}: not text in {encoding}; save the whole file as UTF-8") from error
        # A byte-order mark starts the file, and each of the files that were joined into it.
        text = (unfinished + newlines.decode(text, final=not chunk)).removeprefix("\ufeff").replace("\n\ufeff", "\n")
        *lines, unfinished = text.split("\n")
        count += len(lines)
        if lines:
            yield lines
        if len(unfinished) > MAX_LINE_LENGTH:
            raise InputError(f"{name}, line {count + 1}: the line is longer than {MAX_LINE_LENGTH:,} characters")
    if unfinished:
        yield [unfinished]
