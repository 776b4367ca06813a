"""Finding a table's header, and the field that each column holds."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from lexicon.engine.files.errors import InputError, quoted

Row = tuple[int, Sequence[Any]]  # a line number and its cells

_MAX_TITLE_ROWS = 2
_DECORATION = re.compile(r"(?<=\w)\s*\([^()]*\)|[\s_*:\-]")


def plain(cell: object) -> str:
    """A header or a keyword without its case, width, spacing and remarks in brackets."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return _DECORATION.sub("", unicodedata.normalize("NFKC", str(cell)[:100])).casefold().rstrip(".。")


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell)]


def as_text(value: object, where: str) -> str:
    """A cell or JSON value as the text that was typed."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, int | float):
        return str(value)
    if value is None or isinstance(value, list | dict):
        raise InputError(f"{where}: expected text, found {quoted(value)}")
    shown = getattr(value, "value", value)
    raise InputError(f"{where}: the spreadsheet turned a cell into {shown}; format it as text and type it again")


class Columns:
    """The fields of one kind of table. The first is the one that every table must have."""

    def __init__(self, names: Mapping[str, str], keywords: Collection[str]) -> None:
        """`names` gives each field's other headers, best first; `keywords` occur in data and never in a header."""
        self.main = next(iter(names))
        self.fields = tuple(names)
        self._names = {field: [field, *others.split()] for field, others in names.items()}
        self._keywords = keywords

    def locate(self, cells: Iterable[Any]) -> dict[str, int]:
        """The position of each field that these cells name."""
        header = [plain(cell) for cell in cells]
        found = {
            field: [header.index(name) for name in names if name in header] for field, names in self._names.items()
        }
        return {field: positions[0] for field, positions in found.items() if positions}

    def has_keyword(self, cells: Iterable[Any]) -> bool:
        return any(plain(cell) in self._keywords for cell in cells)

    def find_header(self, name: str, head: Sequence[Row], *, min_fields: int = 1) -> Row | None:
        """The header among a table's first rows. What stands above it is a title."""
        widest_data = 0
        for index, (number, cells) in enumerate(head):
            found, where = self.locate(cells), f"{name}, line {number}"
            if len(found) < 2 and self.has_keyword(cells):
                widest_data = max(widest_data, len(filled(cells)))
            if self.main not in found or len(found) < min_fields:
                continue
            if len(found) > 1:
                is_header = len(filled(cells)) > widest_data
            else:
                is_header = not widest_data and self._heads(where, head, index)
            if is_header:
                self._refuse_twins(where, cells, found)
                return number, cells
        return None

    def refuse_incomplete_header(self, where: str, cells: Sequence[Any]) -> None:
        """A first row that mostly names other fields is a header that lacks the main one."""
        found, width = self.locate(cells), len(filled(cells))
        if 1 < width <= 2 * len(found) and self.main not in found and not self.has_keyword(cells):
            raise InputError(
                f"{where}: the header has no {self.main!r} column; give that name to the one that holds it"
            )

    def _heads(self, where: str, head: Sequence[Row], index: int) -> bool:
        """Whether a row that names the main field alone is a header; that name could also be a word or a text."""
        widths = [len(filled(cells)) for _, cells in head]
        above, width, below = max(widths[:index], default=0), widths[index], max(widths[index + 1 :], default=0)
        if width > 1:
            return width > above and below > 0
        if below > 1 or above > 1:
            return False
        if not above or not widths[index - 1]:
            return sum(widths[:index]) <= _MAX_TITLE_ROWS
        if index <= _MAX_TITLE_ROWS:
            [cell] = filled(head[index][1])
            raise InputError(f"{where}: {quoted(cell)} may be a header or data; make line 1 the header {self.main!r}")
        return False

    @staticmethod
    def _refuse_twins(where: str, cells: Sequence[Any], found: Mapping[str, int]) -> None:
        header = [plain(cell) for cell in cells]
        for position in found.values():
            if header.count(header[position]) > 1:
                raise InputError(f"{where}: two columns are named {quoted(cells[position])}; rename or delete one")
