"""A word list without a header: either every cell is a word, or the columns speak for themselves."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from lexicon.engine.files.columns import Row, as_text, filled, plain
from lexicon.engine.files.errors import InputError, quoted
from lexicon.engine.files.tables import Fields, Grid, name_cells
from lexicon.engine.files.word_cells import ACTIONS, LIST_SEPARATORS, split

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 100_000
_SAMPLE_COLUMNS = 20
_COLUMN_SEPARATORS = ",，|;；\t"
_NUMBERED = re.compile(r"\s*[(（]?(\d{1,6})[.．、)）](?!\d)")
_SPACED_WORDS = re.compile(r"\s*[一-鿿]{2,}+(?:[ \u3000]+[一-鿿]{2,}+)+\s*")


def words_without_header(grid: Grid) -> Iterator[Fields]:
    rows = grid.rows
    if grid.kind == "text":
        lines = [(number, line) for number, (line,) in rows if not line.startswith(("# ", "```"))]
        _refuse_spaced_words(grid.name, lines[:_SAMPLE_ROWS])
        rows = ((number, split(line, _COLUMN_SEPARATORS)) for number, line in _without_numbering(lines))
    sample: list[Row] = []
    size = 0
    while len(sample) < _SAMPLE_ROWS and size < _SAMPLE_CELLS and (row := next(rows, None)):
        sample.append(row)
        size += len(row[1])
    rows = chain(sample, rows)
    if positions := _positions(grid, sample):
        yield from name_cells(grid.name, rows, positions, max(positions.values()) + 1)
        return
    # A comma that is still inside a CSV cell was quoted on purpose.
    separators = LIST_SEPARATORS.replace(",", "") if grid.kind == "csv" else LIST_SEPARATORS
    for number, cells in rows:
        where = f"{grid.name}, line {number}"
        for cell in filled(cells):
            yield from ((where, {"word": word}) for word in split(as_text(cell, where), separators) if word)


def _refuse_spaced_words(name: str, lines: Sequence[tuple[int, str]]) -> None:
    """Chinese phrases have no spaces, so a file that is mostly lines such as "赌球 赌马" means something else."""
    spaced = [(number, line) for number, line in lines if _SPACED_WORDS.fullmatch(line)]
    if 2 * len(spaced) > len(lines):
        number, line = spaced[0]
        raise InputError(
            f"{name}, line {number}: cannot tell whether {quoted(line)} is one phrase or several words; "
            "part the words with commas, or put one on each line"
        )


def _without_numbering(lines: Sequence[tuple[int, str]]) -> Sequence[tuple[int, str]]:
    """Take "1." and "2、" off the lines of a list that counts itself."""
    sample = lines[:_SAMPLE_ROWS]
    counts = [int(found[1]) for _, line in sample if (found := _NUMBERED.match(line))]
    if counts[:2] != [1, 2] or 2 * len(counts) <= len(sample):
        return lines
    return [(number, line[found.end() :] if (found := _NUMBERED.match(line)) else line) for number, line in lines]


def _positions(grid: Grid, rows: Sequence[Row]) -> dict[str, int] | None:
    """The fields of a table with an action column; None if every cell is a word."""
    width = max((len(cells) for _, cells in rows), default=0)
    by_index = {
        index: filled(cells[index] for _, cells in rows if index < len(cells))
        for index in range(min(width, _SAMPLE_COLUMNS))
    }
    columns = {index: cells for index, cells in by_index.items() if cells}
    if len(columns) < 2:
        return None
    first, *others = columns
    actions = [index for index in others if _holds_actions(columns[index])]
    has_action_column = len(actions) == 1 and 2 * len(columns[actions[0]]) > len(rows)
    if has_action_column and len(others) <= 2 and not _holds_numbers(columns[first]):
        return {"word": first} | {"action" if index in actions else "category": index for index in others}
    is_rectangle = len(rows) > 1 and all(len(cells) == len(rows) for cells in columns.values())
    if actions or (is_rectangle and grid.kind != "text") or any(map(_describes_words, columns.values())):
        number, cells = next(row for row in rows if len(filled(row[1])) > 1)
        raise InputError(
            f"{grid.name}, line {number}: cannot tell whether {quoted(filled(cells)[1])} is a word or describes one; "
            "add a header such as word,category,action, or put one word on each line"
        )
    return None


def _holds_actions(cells: Sequence[Any]) -> bool:
    return 2 * sum(plain(cell) in ACTIONS for cell in cells) >= len(cells)


def _holds_numbers(cells: Sequence[Any]) -> bool:
    return len(cells) > 1 and all(plain(cell).replace(".", "", 1).isdigit() for cell in cells)


def _describes_words(cells: Sequence[Any]) -> bool:
    """Categories repeat, and counts and row numbers are numbers; words are neither."""
    return 4 * len(set(map(str, cells))) <= 3 * len(cells) or _holds_numbers(cells)
