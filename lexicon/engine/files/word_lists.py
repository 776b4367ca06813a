"""Importing and exporting word lists."""

import csv
import gzip
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal

from lexicon.engine.files import word_cells
from lexicon.engine.files.columns import as_text, is_blank, plain
from lexicon.engine.files.errors import InputError, quoted, reading
from lexicon.engine.files.tables import Kind, join_chunks, read_tables
from lexicon.engine.files.word_cells import ACTIONS, COLUMNS, LIST_SEPARATORS, NOTHING, SWITCHES, WORD_SEPARATORS
from lexicon.engine.files.word_layout import words_without_header
from lexicon.engine.files.workbook import ZIP_MAGIC
from lexicon.engine.terms import UNSTORABLE

MAX_FILE_BYTES = 32 * 2**20  # after gunzipping
MAX_WORDS = 500_000
_CHUNK_BYTES = 2**16


@dataclass(frozen=True, slots=True)
class WordRow:
    """One word of a file. None stands for a field that the file does not give."""

    word: str
    category: str | None = None
    action: str | None = None
    requires: tuple[str, ...] | None = None
    unless: tuple[str, ...] | None = None
    variants: tuple[str, ...] | None = None
    scenes: tuple[str, ...] | None = None
    exact: bool | None = None
    enabled: bool | None = None
    note: str | None = None
    where: str = field(default="", compare=False)


def read_words(name: str, stream: IO[bytes]) -> list[WordRow]:
    """Every word of a file in order, or an InputError."""
    with reading(name):
        data = join_chunks(name, _chunks(stream), MAX_FILE_BYTES)
        if data.startswith(b"\x1f\x8b"):
            data = join_chunks(name, _chunks(gzip.GzipFile(fileobj=io.BytesIO(data))), MAX_FILE_BYTES)
    if not data.startswith(ZIP_MAGIC) and max(data.count(b"\n"), data.count(b"\r")) > 2 * MAX_WORDS:
        raise InputError(f"{name}: more than {2 * MAX_WORDS:,} lines; split the file")
    words: list[WordRow] = []
    for table in read_tables(name, _chunks(io.BytesIO(data)), COLUMNS, words_without_header):
        for where, values in table.rows:
            words += _RowReader(where, table.kind).read(values)
            if len(words) > MAX_WORDS:
                raise InputError(f"{where}: more than {MAX_WORDS:,} words; split the file")
    return words


def write_words(rows: Iterable[WordRow], format: Literal["txt", "csv", "xlsx"]) -> bytes:
    """A file that `read_words` reads back to the same rows. Text holds the words alone."""
    if format == "txt":
        return "".join(f"{word_cells.escape(row.word, LIST_SEPARATORS)}\n" for row in rows).encode(errors="replace")
    table = chain([list(COLUMNS.fields)], map(_cells, rows))
    return {"csv": _write_csv, "xlsx": _write_xlsx}[format](table)


def _chunks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK_BYTES), b"")


@dataclass(frozen=True, slots=True)
class _RowReader:
    where: str
    kind: Kind

    def read(self, values: Mapping[str, Any]) -> list[WordRow]:
        given = {name: values[name] for name in COLUMNS.fields if not is_blank(values.get(name))}
        text = self._text(given.pop("word", ""))
        words = (text,) if self.kind == "json" else word_cells.read_items(text, WORD_SEPARATORS)
        if not any(words):
            raise InputError(f"{self.where}: the word is missing")
        fields = {name: self._field(name, value) for name, value in given.items()}
        return [WordRow(word, **fields, where=self.where) for word in words]

    def _field(self, name: str, value: object) -> Any:
        if name == "action":
            return self._keyword(name, value, ACTIONS, "observe, mask, review or block")
        if name in ("exact", "enabled"):
            return self._keyword(name, value, SWITCHES, "yes or no")
        if name in ("category", "note"):
            return "" if value == NOTHING else self._text(value)
        if isinstance(value, list):
            return tuple(filter(None, map(self._text, value)))
        return () if value == NOTHING else word_cells.read_items(self._text(value), LIST_SEPARATORS)

    def _keyword[T](self, name: str, value: object, meanings: Mapping[str, T], choices: str) -> T:
        if (meaning := meanings.get(plain(value))) is None:
            raise InputError(f"{self.where}: {name} is {quoted(value)}; write {choices}")
        return meaning

    def _text(self, value: object) -> str:
        text = as_text(value, self.where).strip()
        if UNSTORABLE.search(text):
            raise InputError(f"{self.where}: {quoted(text)} holds a NUL or half of a character")
        return word_cells.unguard(text) if self.kind == "csv" else text


def _cells(row: WordRow) -> list[str]:
    cells = [word_cells.escape(row.word, WORD_SEPARATORS), *(_cell(getattr(row, name)) for name in COLUMNS.fields[1:])]
    return [UNSTORABLE.sub("\ufffd", cell) for cell in cells]


def _cell(value: str | bool | Iterable[str] | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = value if isinstance(value, str) else "|".join(word_cells.escape(item, LIST_SEPARATORS) for item in value)
    return text or NOTHING


def _write_csv(table: Iterable[list[str]]) -> bytes:
    output = io.StringIO()
    csv.writer(output).writerows(map(word_cells.guard, cells) for cells in table)
    return output.getvalue().encode("utf-8-sig")  # without the mark, Excel reads the local code page


def _write_xlsx(table: Iterable[list[str]]) -> bytes:
    import xlsxwriter  # noqa: PLC0415

    output = io.BytesIO()
    with (
        TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(output, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        sheet = book.add_worksheet("words")
        # As text, the columns also keep what is typed into them later from becoming a formula or a date.
        as_typed = book.add_format({"num_format": "@"})
        sheet.set_column(0, len(COLUMNS.fields) - 1, 16, as_typed)
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, column, cell, as_typed)
    return output.getvalue()
