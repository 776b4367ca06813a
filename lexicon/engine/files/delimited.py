"""Lines of CSV and TSV to numbered rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from lexicon.engine.files.errors import InputError

_QUOTED = r'(?:[^"\t]|"")*+'
_OPENS_CELL = re.compile(rf'(?:^|\t)"{_QUOTED}$')
_CONTINUES_CELL = re.compile(rf"{_QUOTED}$")
_CLOSES_CELL = re.compile(rf'{_QUOTED}"(?:\t|$)')
_TAB_CELL = re.compile(r'"((?:[^"]|"")*+)"\t|([^\t]*)\t')
_MAX_CELL_LINES = 1000


def split_rows(name: str, lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line that it starts on."""
    return _tab_rows(iter(lines)) if delimiter == "\t" else _csv_rows(name, lines, delimiter)


def _csv_rows(name: str, lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {number}: a cell is too long or its quotes do not pair up ({error})") from error


def _tab_rows(lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Spreadsheets quote TSV cells and corpora do not, so quotes count only where they wrap a whole cell."""
    ahead: deque[str] = deque()
    number = 1
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        if '"' in line:
            parts = [line]
            while _OPENS_CELL.search(parts[-1]) and (rest := _rest_of_cell(ahead, lines)):
                parts += rest
            line = "\n".join(parts)
            cells = [bare or inner.replace('""', '"') for inner, bare in _TAB_CELL.findall(line + "\t")]
        else:
            cells = line.split("\t")
        yield number, cells
        number += line.count("\n") + 1


def _rest_of_cell(ahead: deque[str], lines: Iterator[str]) -> list[str]:
    """Take the lines that finish an open quoted cell. If none do, what was read stays in `ahead`."""
    for index in range(_MAX_CELL_LINES):
        if index == len(ahead):
            if (line := next(lines, None)) is None:
                break
            ahead.append(line)
        if _CLOSES_CELL.match(ahead[index]):
            return [ahead.popleft() for _ in range(index + 1)]
        if not _CONTINUES_CELL.match(ahead[index]):
            break
    return []
