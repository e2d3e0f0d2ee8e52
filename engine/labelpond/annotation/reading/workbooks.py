"""The worksheets of an xlsx file, as text."""

import re
import zlib
from datetime import date, time
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from labelpond.errors import InputError
from labelpond.limits import limits

FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"([^>/]*)>')
BYTES_PER_CELL = 32  # the library fills in every cell between the first and the last


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\3\4"


def read_worksheets(path: Path) -> dict[str, list[list[str]]]:
    """Return the visible worksheets that hold anything, by name."""
    try:
        _check_book(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {n: _rows(book.get_sheet_by_name(n, load_merged_cells=True)) for n in names}
    except (BadZipFile, KeyError, CalamineError, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("Not a text table or a readable xlsx file.") from error
    return {name: rows for name, rows in sheets.items() if rows}


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    """Return a worksheet's rows. A cell that is merged over several rows holds for each."""
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _check_book(path: Path) -> None:
    with ZipFile(path) as book:
        book.getinfo("xl/workbook.xml")
        members = [each for each in book.infolist() if not each.filename.startswith("xl/media/")]
        size = sum(member.file_size for member in members)
        limits().check("table_bytes", size, f"It unpacks to {size:,} bytes")
        for member in members:
            if member.compress_type > ZIP_DEFLATED:
                raise BadZipFile
            with book.open(member) as file:
                _check_cells(file)


def _check_cells(file: IO[bytes]) -> None:
    rows, columns, tail = 0, 0, b""
    while block := file.read(1 << 22):
        cells, tail = FILLED_CELL.findall(tail + block), block[-200:]
        for column, row, attributes in cells:
            if b't="e"' in attributes:  # which the library would read as blank
                cell = (column + row).decode()
                raise InputError(f"Cell {cell} holds an error, such as #N/A. Correct or clear it.")
        rows = max([rows, *(int(row) for _, row, _ in cells[-1:])])
        columns = max([columns, *map(_column_number, {column for column, _, _ in cells})])
    found = f"A sheet has {rows:,} rows of {columns:,} cells, at {BYTES_PER_CELL} bytes each"
    limits().check("table_bytes", rows * columns * BYTES_PER_CELL, found)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, date | time) else str(value).strip()
