"""Finding a table's header, and the field that each column holds."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from lexicon.engine.files.errors import InputError, quoted

Row = tuple[int, Sequence[Any]]  # a line number and its cells

_DECORATION = re.compile(r"(?<=\w)\s*\([^()]*\)|[\s_*:\-]")


def plain(cell: object) -> str:
    """A header or a keyword without its case, width, spacing and remarks in brackets."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return _DECORATION.sub("", unicodedata.normalize("NFKC", str(cell)[:100])).casefold()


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
        widest_title = 0
        for index, (number, cells) in enumerate(head):
            found, width = self.locate(cells), len(filled(cells))
            if len(found) < 2 and self.has_keyword(cells):
                return None
            if self.main in found and len(found) >= min_fields:
                follows_gap = index > 0 and not filled(head[index - 1][1])
                heads_rest = all(len(filled(below)) <= width for _, below in head[index:])
                if len(found) > 1 or width > max(widest_title, 1) or (heads_rest and (follows_gap or not widest_title)):
                    self._refuse_twins(f"{name}, line {number}", cells, found)
                    return number, cells
                if width == widest_title == 1 and heads_rest and index < 3:
                    raise InputError(
                        f"{name}, line {number}: {quoted(cells[found[self.main]])} may be a header or data; "
                        f"make the first line the header {self.main!r}"
                    )
            widest_title = max(widest_title, width)
        return None

    @staticmethod
    def _refuse_twins(where: str, cells: Sequence[Any], found: Mapping[str, int]) -> None:
        header = [plain(cell) for cell in cells]
        for position in found.values():
            if header.count(header[position]) > 1:
                raise InputError(f"{where}: two columns are named {quoted(cells[position])}; rename or delete one")
