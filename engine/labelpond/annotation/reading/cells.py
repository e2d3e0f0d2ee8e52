"""A delimited text file or a worksheet as rows of cells."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from labelpond.annotation.reading.workbooks import is_workbook, read_worksheets
from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond.spreadsheets import unescaped

DELIMITERS = "\t,;| "
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(path: Path, is_key: Callable[[str], bool]) -> list[Row]:
    """The rows that hold anything, of a text table or a workbook's first sheet."""
    return next(iter(read_pages(path, is_key).values()), [])


def read_pages(path: Path, is_key: Callable[[str], bool]) -> dict[str, list[Row]]:
    """The rows of each worksheet, by its name. A text table is one, with no name."""
    try:
        if not is_workbook(path):
            return {"": _delimited(read_text(path), is_key)}
        sheets = read_worksheets(path)
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    return {
        name: [Row(line, cells) for line, cells in enumerate(rows, start=1) if any(cells)]
        for name, rows in sheets.items()
    }


def _delimited(text: str, is_key: Callable[[str], bool]) -> list[Row]:
    """Cut at the delimiter that best sets key cells apart."""
    start = "".join(islice(io.StringIO(text, newline=""), SAMPLE_ROWS))

    def keyed_rows(delimiter: str) -> int:
        rows = _rows(start, delimiter, strict=False)
        return sum(len(row.cells) > 1 and any(map(is_key, row.cells)) for row in rows)

    return list(_rows(text, max(DELIMITERS, key=keyed_rows), strict=True))


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        limits().check("table_bytes", size, f"It has {size:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error


def read_text(path: Path) -> str:
    matches = from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=10)
    # The library ranks by likeness to prose, which can put Windows-1252 above valid UTF-8.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise InputError("Not a text table. Save it as CSV in UTF-8.")
    return str(match).replace("\ufeff", "")


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error
            cells = [unescaped(cell.strip()) if "'" in cell else cell.strip() for cell in cells]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"Line {line} opens a quotation mark that is not closed.") from error


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a cell's further lines look like rows: a file name, and then the delimiter."""
    further = (line for cell in cells for line in cell.splitlines()[1:])
    starts = (line.partition(delimiter)[0] for line in further if delimiter in line)
    return any("." in start or any(map(str.isdigit, start)) for start in starts)
