"""A file that lists the concepts to tag without labels."""

import csv
import re
from pathlib import Path

from labelpond.annotation.reading.cells import CellRow, read_rows
from labelpond.annotation.reading.paths import check_path
from labelpond.annotation.reading.text import read_text
from labelpond.annotation.reading.workbooks import is_workbook
from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError
from labelpond.limits import limits

HEADING = re.compile(
    r"((concept|label|tag|keyword|class|category)[ _]?)?names?"
    r"|concepts?|labels?|tags?|keywords?|class(es)?|category|categories"
)
HEADER_WITHIN = 3  # rows: a title or two may stand above it
NUMBER = re.compile(r"\d+[.):]?(\s+|$)")


def read_concepts(path: Path) -> tuple[str, ...]:
    """Read a name from each line, numbered or not; or all from one line; or a table's column."""
    try:
        rows = list(read_rows(path, is_key=bool)) if is_workbook(path) else _rows(read_text(path))
        names = _names(rows)
        for name in names:
            check_path(name)
        limits().check("concepts", len(names), f"It lists {len(names):,} concepts")
    except (InputError, csv.Error) as error:
        raise InputError(f"{path.name}: {error}") from error
    if not names:
        raise InputError(f"{path.name} lists no concepts. Write one name a line.")
    return tuple(names)


def _rows(text: str) -> list[CellRow]:
    """Split the text into rows of cells. Unlike in a label table, a space never separates cells."""
    lines = text.splitlines(keepends=True)
    delimiter = max("\t,;|", key=lambda mark: sum(mark in line for line in lines))
    cells = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = (CellRow(line, [*map(tidied, row)]) for line, row in enumerate(cells, start=1))
    return [row for row in rows if any(row.cells)]


def _names(rows: list[CellRow]) -> list[str]:
    for index, row in enumerate(rows[:HEADER_WITHIN]):
        if index and len(row.cells) == 1 and row.line == rows[index - 1].line + 1:
            continue  # in the middle of a list, "label" is a concept
        for column, cell in enumerate(row.cells):
            if HEADING.fullmatch(folded(cell)):
                return _column(rows[index + 1 :], column, len(row.cells))
    lines = [[cell for cell in row.cells if cell] for row in rows]
    if len(lines) == 1:
        return lines[0]
    if all(NUMBER.match(line[0]) for line in lines):
        lines = [[*filter(None, [NUMBER.sub("", line[0], count=1), *line[1:]])] for line in lines]
    return _column([CellRow(row.line, line) for row, line in zip(rows, lines, strict=True)], 0, 1)


def _column(rows: list[CellRow], column: int, width: int) -> list[str]:
    for row in rows:
        if any(row.cells[width:]):
            raise InputError(
                f"Line {row.line} has more cells than expected. Write one name a line, "
                "in quotes if it has a comma, or head the column of names `concept`."
            )
    return [row.cell(column) for row in rows if row.cell(column)]
