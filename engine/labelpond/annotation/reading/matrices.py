"""Tables with a column of ticks for each concept."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from itertools import compress

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading import headings
from labelpond.annotation.reading.columns import LabelColumn, LabelTable, listed
from labelpond.annotation.reading.headings import MISSING, means
from labelpond.annotation.reading.sheet import Entry
from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError

FEWEST_FOR_ONES = 8  # rows; in fewer, a real concept may well be on every photo


def with_concept_list(table: LabelTable, names_for: Callable[[int], Sequence[str]]) -> LabelTable:
    """Head a bare matrix with the names that ImageCLEF keeps in a file of their own."""
    columns = [column for column in table.columns if column.is_ticks or not column.is_constant]
    if table.has_header or not columns or not all(column.is_ticks for column in columns):
        return table
    if names := names_for(len(columns)):
        headed = [LabelColumn(name, c.cells) for name, c in zip(names, columns, strict=True)]
        others = [column for column in table.columns if column not in columns]
        return replace(table, columns=headed + others, has_header=True)
    if len(columns) > 1 or "-1" in columns[0].distinct:
        raise InputError(
            f"The matrix has no header row to name its {len(columns):,} concepts. "
            "Add one, or put a concepts.txt with as many names beside it."
        )
    return table


def concept_columns(
    table: LabelTable, columns: list[LabelColumn], known: Set[str]
) -> list[LabelColumn]:
    """Choose the columns that are concepts. `known` holds folded training concepts."""
    headed = [column for column in columns if not means(headings.ROW_NUMBER, column.heading)]
    for column in headed:
        _refuse_stray_value(table, column)
    used = [column for column in headed if column.is_ticks]
    if not any("" in column.distinct and any(column.cells) for column in used):
        used = [column for column in used if any(column.cells)]  # blank does not mean "no" here
    ones = [
        column
        for column in used
        if len(column.cells) > 1 and all(column.ticks.values())
        if folded(column.heading) not in known
    ]
    if len(table.lines) < FEWEST_FOR_ONES and len(ones) < len(used):
        ones = [column for column in ones if means(headings.BOOKKEEPING, column.heading)]
    if not (used := [column for column in used if column not in ones]):
        raise InputError(
            f"It is not clear which column holds the labels: {listed(columns)}. "
            "Give that column the heading 'labels', or fill a matrix with 0 and 1."
        )
    return used


def matrix_entries(table: LabelTable, columns: list[LabelColumn]) -> list[Entry]:
    """Make an entry of each row. A cell such as `NaN` leaves its concept unknown."""
    concepts = [tidied(column.heading) for column in columns]
    rows = zip(*(map(column.ticks.get, column.cells) for column in columns), strict=True)
    tags = (tuple(compress(concepts, row)) for row in rows)
    entries = list(map(Entry, table.lines, table.photos, tags))
    for concept, column in zip(concepts, columns, strict=True):
        if not MISSING.isdisjoint(column.distinct):
            unknown = ((concept, Answer.UNKNOWN),)
            for row in (row for row, cell in enumerate(column.cells) if cell in MISSING):
                entries[row] = replace(entries[row], answers=entries[row].answers + unknown)
    return entries


def _refuse_stray_value(table: LabelTable, column: LabelColumn) -> None:
    """Refuse a column that is mostly ticks.

    It is a concept with a slip in it, and must not just vanish.
    """
    if column.is_ticks or not column.is_mostly_ticks:
        return
    for line, cell in zip(table.lines, column.cells, strict=True):
        if column.ticks[cell] is None and cell not in MISSING:
            raise InputError(f"Line {line} has {cell!r} under {column.heading!r}. Use 0 or 1.")
