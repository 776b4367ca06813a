"""The sheets of an xlsx workbook."""

import io
import re
import zipfile
from typing import Any

from lexicon.engine.files.errors import InputError, reading

ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
MAX_WORKBOOK_BYTES = 320 * 2**20  # unpacked; an export of 500,000 words takes 290 MB
MAX_SHEET_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*+(?<!/)>""")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def read_sheets(name: str, data: bytes) -> dict[str, list[list[Any]]]:
    """The rows, from row 1, of each visible sheet that holds any."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum  # noqa: PLC0415

    _check_size(name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for title in titles
        }
    except CalamineError as error:
        raise InputError(f"{name}: the workbook is damaged ({error})") from error
    return {title: rows for title, rows in sheets.items() if rows}


def _check_size(name: str, data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray cell far away would abort the process."""
    with reading(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not is_workbook(archive):
            raise InputError(f"{name}: a zip archive, not an xlsx workbook; unpack it first")
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{name}: the workbook unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MB; save it as CSV")
        cells = 0
        for member in archive.infolist():
            columns, height = {b"A"}, 0
            with archive.open(member) as part:
                for cell in _FILLED_CELL.finditer(part.read(member.file_size)):
                    columns.add(cell[1])
                    height = max(height, int(cell[2]))
            cells += height * max(map(_column_number, columns))
        if cells > MAX_SHEET_CELLS:
            raise InputError(f"{name}: the sheets span more than {MAX_SHEET_CELLS:,} cells; delete any stray ones")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
