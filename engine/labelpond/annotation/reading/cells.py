"""A delimited text file or a worksheet as rows of cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from labelpond.annotation.reading.text import read_lines
from labelpond.annotation.reading.workbooks import is_workbook, read_worksheets
from labelpond.errors import InputError
from labelpond.spreadsheets import unescaped

DELIMITERS = "\t,;| "  # in a tie, the earlier wins
PUNCTUATION = re.compile("[\t,;|]")
SAMPLE_ROWS = 200

csv.field_size_limit(1 << 26)  # Label Studio puts all of a photo's outlines in one cell

IsKey = Callable[[str], bool]  # whether a cell names a photo, or heads the column that does


class CellRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(path: Path, is_key: IsKey) -> Iterator[CellRow]:
    """Return the rows that hold anything, of a text table or a workbook's first sheet.

    A text table is read as its rows are taken, so a large one is never held as cells.
    """
    return iter(next(iter(read_pages(path, is_key).values()), ()))


def read_pages(path: Path, is_key: IsKey) -> dict[str, Iterable[CellRow]]:
    """Return the rows of each worksheet, by its name. A text table is one, with no name."""
    try:
        if not is_workbook(path):
            return {"": _delimited(path, is_key)}
        sheets = read_worksheets(path)
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    return {
        name: [CellRow(line, cells) for line, cells in enumerate(rows, start=1) if any(cells)]
        for name, rows in sheets.items()
    }


def _delimited(path: Path, is_key: IsKey) -> Iterator[CellRow]:
    lines = read_lines(path)
    start = list(islice(lines, SAMPLE_ROWS))
    delimiter = max(DELIMITERS, key=lambda mark: _evidence(start, mark, is_key))
    yield from _rows(chain(start, lines), delimiter, strict=True)


def _evidence(lines: list[str], delimiter: str, is_key: IsKey) -> tuple[int, int, int]:
    """Count the rows that speak for a delimiter.

    The counts are of rows in which it sets a key apart, that it cuts, and whose key has no
    other mark. The last two settle small tables, where a stray mark can give as many keys as the
    delimiter.
    """
    cut = [row.cells for row in _rows(lines, delimiter, strict=False) if len(row.cells) > 1]
    keyed = [cells for cells in cut if any(map(is_key, cells))]
    clean = sum(any(is_key(c) and not PUNCTUATION.search(c) for c in cells) for cells in keyed)
    return len(keyed), 0 if delimiter == " " else len(cut), clean  # spaces cut any title


def _rows(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[CellRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error
            cells = list(map(str.strip, cells))
            if text := "".join(cells):
                yield CellRow(line, list(map(unescaped, cells)) if "'" in text else cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"Line {line} opens a quotation mark that is not closed.") from error


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Tell whether a cell's further lines look like rows: a file name, and then the delimiter."""
    further = (line for cell in cells for line in cell.splitlines()[1:])
    starts = (line.partition(delimiter)[0] for line in further if delimiter in line)
    return any("." in start or any(map(str.isdigit, start)) for start in starts)
