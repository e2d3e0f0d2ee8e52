"""Finding a table's header, and the column that names the photos."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from labelpond.annotation.reading.cells import SAMPLE_ROWS, CellRow
from labelpond.annotation.reading.headings import KEY, MISSING, PHOTO, TOTAL, means, plain, tick
from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.errors import InputError

NUMBER_OR_DATE = re.compile(r"[-+]?\d[-+\d.,:/ TZEe%]*")
NO_PHOTO_COLUMN = "No column names the photos. Give that column the heading 'image'."

NamesPhoto = Callable[[str], bool]


@dataclass(frozen=True, eq=False)
class LabelColumn:
    heading: str  # empty where there is none
    cells: tuple[str, ...]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells)

    @cached_property
    def ticks(self) -> dict[str, bool | None]:
        """Return what each distinct cell would say in a matrix."""
        return {cell: tick(cell) for cell in self.distinct}

    @cached_property
    def is_ticks(self) -> bool:
        return all(says is not None or cell in MISSING for cell, says in self.ticks.items())

    @property
    def is_mostly_ticks(self) -> bool:
        filled = [self.ticks[cell] for cell in self.cells if cell and cell not in MISSING]
        return filled.count(None) <= len(filled) / 2

    @property
    def is_numeric(self) -> bool:
        return self.is_ticks or all(map(NUMBER_OR_DATE.fullmatch, self.distinct - MISSING - {""}))

    @property
    def is_constant(self) -> bool:
        return len(self.distinct) == 1 < len(self.cells)


@dataclass(frozen=True)
class LabelTable:
    lines: tuple[int, ...]
    photos: tuple[str, ...]
    columns: list[LabelColumn]  # the others, without those that are wholly empty
    has_header: bool

    def column(self, heading: str) -> LabelColumn | None:
        return next((each for each in self.columns if plain(each.heading) == plain(heading)), None)


def listed(columns: list[LabelColumn]) -> str:
    names = [repr(column.heading) if column.heading else "one unnamed" for column in columns]
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")


def read_columns(rows: list[CellRow], names_photo: NamesPhoto) -> LabelTable:
    """Split a table into its header, its column of photos and its other columns."""
    if not rows:
        raise InputError("The table is empty.")
    key = _photo_column(rows, names_photo)
    header, body = _split_header(rows, key, names_photo)
    if body and means(TOTAL, body[-1].cell(key)) and not names_photo(body[-1].cell(key)):
        body.pop()
    if not body:
        raise InputError("The table has no rows under its header.")
    if not header and key > 1 and not any(has_photo_suffix(row.cell(key)) for row in body):
        raise InputError(NO_PHOTO_COLUMN)  # a word in a line of prose names one by chance
    by_column = list(zip_longest(header, *(row.cells for row in body), fillvalue=""))
    others = [LabelColumn(cells[0], cells[1:]) for cells in by_column[:key] + by_column[key + 1 :]]
    filled = [column for column in others if column.heading or any(column.cells)]
    return LabelTable(tuple(row.line for row in body), by_column[key][1:], filled, bool(header))


def _photo_column(rows: list[CellRow], names_photo: NamesPhoto) -> int:
    sample = rows[:SAMPLE_ROWS] + rows[SAMPLE_ROWS :: 1 + len(rows) // SAMPLE_ROWS]

    def evidence(column: int) -> tuple[bool, bool, int, bool]:
        # Distinct cells, since a column of 0 and 1 also names 0.jpg and 1.jpg.
        cells = {row.cell(column) for row in sample}
        photos = list(filter(names_photo, cells))
        varied = len(cells) > 3 or len(sample) <= 3  # unlike a matrix's concept named "path"
        headed = varied and any(means(PHOTO, cell) for cell in cells)
        keyed = any(means(KEY, cell) for cell in cells)
        return any(map(has_photo_suffix, photos)), headed and bool(photos), len(photos), keyed

    best = max(range(max(len(row.cells) for row in sample)), key=evidence)
    if not any(evidence(best)):
        raise InputError(NO_PHOTO_COLUMN)
    return best


def _split_header(
    rows: list[CellRow], key: int, names_photo: NamesPhoto
) -> tuple[list[str], list[CellRow]]:
    """Return the header's cells, if there is one, and the rows below it.

    Titles above it are dropped.
    """

    def is_data(row: CellRow) -> bool:
        return names_photo(row.cell(key)) and not means(KEY, row.cell(key))

    first = next((index for index, row in enumerate(rows) if is_data(row)), len(rows))
    wide = [index for index in range(first) if any(rows[index].cells[1:])]
    headers = [index for index in range(first) if means(KEY, rows[index].cell(key))]
    if not headers:
        # A number in that cell is the id of a missing photo, which must be reported.
        headers = [index for index in wide if not any(map(str.isdigit, rows[index].cell(key)))]
    if not headers:
        return [], rows[min([*wide, first]) :]
    header = rows[headers[-1]].cells
    return header, [row for row in rows[headers[-1] + 1 :] if row.cells != header]
