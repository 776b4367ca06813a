"""Text lines, CSV, TSV, xlsx and JSON Lines as rows of named fields."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

import msgspec

from lexicon.engine.files.columns import Columns, Row, filled, is_blank
from lexicon.engine.files.delimited import split_rows
from lexicon.engine.files.errors import InputError
from lexicon.engine.files.text import format_suffix, read_lines
from lexicon.engine.files.workbook import MAX_WORKBOOK_BYTES, ZIP_MAGIC, read_sheets

Kind = Literal["text", "csv", "xlsx", "json"]
Fields = tuple[str, Mapping[str, Any]]  # where a row stands, and its values

_HEAD_ROWS = 30
_HEAD_WIDTH = 10_000
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NOTES_SHEET = re.compile(r"(?i)read.?me|notes?$|instructions|about|info|help|cover|说明|說明|备注|封面")
_DELIMITERS = "\t,;"
_FENCE = re.compile("```[a-z]*")  # around a table that was pasted from Markdown
_RARE_DELIMITERS = "|，"  # common inside texts, so only a header can show that they part columns


@dataclass(frozen=True, slots=True)
class Grid:
    """Rows without a header, none of them blank. A row of kind "text" has one cell: its line."""

    name: str
    kind: Kind
    rows: Iterator[Row]


@dataclass(frozen=True, slots=True)
class Table:
    kind: Kind
    rows: Iterator[Fields]


def read_tables(
    name: str, chunks: Iterable[bytes], columns: Columns, without_header: Callable[[Grid], Iterator[Fields]]
) -> Iterator[Table]:
    """The file's table, or one for each sheet. Only a workbook is held in memory."""
    chunks = iter(chunks)
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if first.startswith(_OLD_EXCEL_MAGIC):
        raise InputError(f"{name}: an old or password-protected Office file; save it as xlsx or CSV")
    if first.startswith(ZIP_MAGIC):
        tables = _sheets(name, join_chunks(name, chunks, MAX_WORKBOOK_BYTES), columns)
    else:
        tables = [_text_table(name, read_lines(name, chunks), columns)]
    for table in tables:
        if isinstance(table, Table):
            yield table
        elif first_row := next(table.rows, None):
            columns.refuse_incomplete_header(f"{table.name}, line {first_row[0]}", first_row[1])
            yield Table(table.kind, without_header(replace(table, rows=chain([first_row], table.rows))))


def join_chunks(name: str, chunks: Iterable[bytes], limit: int) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > limit:
            raise InputError(f"{name}: larger than the limit of {limit >> 20} MB; split it")
    return bytes(data)


def name_cells(name: str, rows: Iterable[Row], positions: Mapping[str, int], width: int) -> Iterator[Fields]:
    """Give cells their fields' names. A row wider than the table has slipped, so it is refused."""
    for number, cells in rows:
        where = f"{name}, line {number}"
        if filled(cells[width:]):
            raise InputError(f"{where}: more cells than the {width} expected; quote a cell that holds the separator")
        yield where, {field: cells[index] if index < len(cells) else "" for field, index in positions.items()}


def _sheets(name: str, data: bytes, columns: Columns) -> list[Table | Grid]:
    sheets = read_sheets(name, data)
    tables = {}
    for title, cells in sheets.items():
        sheet = f"{name}, sheet {title}" if len(sheets) > 1 else name
        header = columns.find_header(sheet, list(enumerate(cells[:_HEAD_ROWS], 1)))
        tables[title] = _table(sheet, "xlsx", enumerate(cells, 1), header, columns)
    if all(isinstance(table, Grid) for table in tables.values()):
        return list(tables.values())
    for title, table in tables.items():
        if isinstance(table, Grid) and not _NOTES_SHEET.search(title):
            raise InputError(
                f"{table.name}: other sheets have a {columns.main!r} column and this one has none; "
                "give it a header, or hide or delete it"
            )
    return [table for table in tables.values() if isinstance(table, Table)]


def _text_table(name: str, batches: Iterator[list[str]], columns: Columns) -> Table | Grid:
    # The format is chosen from what has already arrived, so that a pipe is never kept waiting.
    blank_lines, arrived = 0, []
    for batch in batches:
        if any(map(str.strip, batch)):
            arrived = batch
            break
        blank_lines += len(batch)
    lines = chain(("" for _ in range(blank_lines)), arrived, chain.from_iterable(batches))
    head = [line[:_HEAD_WIDTH] for line in [""] * min(blank_lines, _HEAD_ROWS) + arrived[:_HEAD_ROWS]]
    suffix = format_suffix(name)

    if suffix in _JSON_SUFFIXES or _is_json_object(next((line for line in arrived if not _is_filler([line])), "")):
        return Table("json", _json_rows(name, lines, columns))
    delimited = suffix in (".csv", ".tsv")
    samples = {delimiter: _sample(name, head, delimiter) for delimiter in _DELIMITERS + _RARE_DELIMITERS}
    likeliest = _likeliest_delimiter(samples, columns, usual="\t" if suffix == ".tsv" else ",")
    attempts = [(delimiter, 2) for delimiter in samples] + [(likeliest, 1)] * delimited
    for delimiter, min_fields in attempts:
        if header := columns.find_header(name, samples[delimiter], min_fields=min_fields):
            return _table(name, "csv", split_rows(name, lines, delimiter), header, columns)
    if delimited:
        return _table(name, "csv", split_rows(name, lines, likeliest), None, columns)
    return Grid(name, "text", ((number, (line,)) for number, line in enumerate(lines, 1) if line.strip()))


def _sample(name: str, head: Sequence[str], delimiter: str) -> list[Row]:
    """The first rows, as far as this delimiter can read them."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(split_rows(name, head, delimiter))
    return rows


def _likeliest_delimiter(samples: Mapping[str, Sequence[Row]], columns: Columns, usual: str) -> str:
    def fit(delimiter: str) -> tuple[int, int, bool]:
        """Keywords set apart count most, then rows of one width. The commas in a TSV's texts count for nothing."""
        rows = [cells for _, cells in samples[delimiter] if filled(cells)]
        split = [cells for cells in rows if len(cells) > 1]
        even = max(Counter(map(len, split)).values(), default=0) if usual == "," else 0
        keyed = sum(map(columns.has_keyword, split))
        return keyed if 2 * keyed > len(rows) else 0, even if 2 * even > len(rows) else 0, delimiter == usual

    return max(_DELIMITERS, key=fit)


def _table(name: str, kind: Kind, rows: Iterable[Row], header: Row | None, columns: Columns) -> Table | Grid:
    rows = (row for row in rows if not _is_filler(row[1]))
    if header is None:
        return Grid(name, kind, rows)
    start, names = header
    positions = columns.locate(names)
    # Files joined end to end repeat their header.
    body = (row for row in rows if row[0] > start and (len(positions) == 1 or row[1] != names))
    return Table(kind, name_cells(name, body, positions, len(names)))


def _is_filler(cells: Sequence[Any]) -> bool:
    return all(map(is_blank, cells)) or (len(cells) == 1 and bool(_FENCE.fullmatch(str(cells[0]))))


def _parse_json(line: str) -> Any:
    try:
        return msgspec.json.decode(line)
    except msgspec.DecodeError:
        return json.loads(line, strict=False)  # slower, but takes lone surrogates, NaN and raw control characters


def _is_json_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(_parse_json(line), dict)
    return False


def _json_rows(name: str, lines: Iterable[str], columns: Columns) -> Iterator[Fields]:
    @lru_cache(maxsize=16)
    def renamed(keys: tuple[str, ...]) -> dict[str, str]:
        """The keys that stand for a field under another name."""
        # Next to the documented names, a key such as "type" is the writer's own business.
        candidates = [key for key in keys if columns.main not in keys or key.strip().lower() in columns.fields]
        return {field: candidates[index] for field, index in columns.locate(candidates).items() if field not in keys}

    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        where = f"{name}, line {number}"
        try:
            values = _parse_json(line)
        except (ValueError, RecursionError) as error:
            if _FENCE.fullmatch(line):
                continue
            cause = getattr(error, "msg", "too long or too deep")
            raise InputError(f"{where}: not valid JSON ({cause}); JSON Lines has one object on each line") from error
        if not isinstance(values, dict):
            values = {}
        for field, key in renamed(tuple(values)).items():
            values[field] = values[key]
        if columns.main not in values:
            raise InputError(f'{where}: expected an object such as {{"{columns.main}": "…"}} on each line')
        yield where, values
