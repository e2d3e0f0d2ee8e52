"""Labels from a delimited table: tag lists, one row a tag, or a matrix."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from itertools import compress

from labelpond.annotation.reading import headings
from labelpond.annotation.reading.cells import CellRow
from labelpond.annotation.reading.columns import LabelColumn, LabelTable, NamesPhoto, read_columns
from labelpond.annotation.reading.headings import PARTS, SPLIT_TICKS, means, plain
from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.tag_lists import cut_cells
from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError


@dataclass(frozen=True)
class Hints:
    """What a table cannot tell by itself."""

    names_photo: NamesPhoto = has_photo_suffix
    known: Set[str] = frozenset()  # folded training concepts, which settle a small table
    separator: str = "auto"
    concept_list: Callable[[int], Sequence[str]] = lambda count: ()  # for a bare matrix

    def is_key(self, cell: str) -> bool:
        return self.names_photo(cell) or means(headings.KEY, cell)


@dataclass(frozen=True)
class Reading:
    tags: list[tuple[str, ...]]  # of each row
    used: list[LabelColumn]
    note: str
    concepts: tuple[str, ...] = ()
    separator: str | None = None


def read_table(name: str, rows: Iterable[CellRow], hints: Hints) -> Sheet:
    """A text table or one worksheet. Errors do not name the file."""
    table = _with_concept_list(read_columns(list(rows), hints.names_photo), hints)
    split = next((column for column in table.columns if _is_split(column)), None)
    columns = [column for column in table.columns if column is not split]
    lists = _tag_columns(table, columns)
    reading = _read_lists(table, lists, hints) if lists else _read_matrix(table, columns)
    parts = _read_parts(table, split) if split else [None] * len(table.lines)
    notes = [reading.note]
    used = set(reading.used)
    if unused := [column for column in columns if column not in used]:
        notes.append(f"Columns not used: {_listed(unused)}.")
    entries = tuple(map(Entry, table.lines, table.photos, reading.tags, parts))
    return Sheet(name, entries, reading.concepts, tuple(notes), separator=reading.separator)


def _with_concept_list(table: LabelTable, hints: Hints) -> LabelTable:
    """ImageCLEF keeps its matrix's headings in a file of their own."""
    columns = table.columns
    if table.has_header or not columns or not all(column.is_ticks for column in columns):
        return table
    if names := hints.concept_list(len(columns)):
        headed = [LabelColumn(name, c.cells) for name, c in zip(names, columns, strict=True)]
        return replace(table, columns=headed, has_header=True)
    if len(columns) > 1 or "-1" in columns[0].distinct:
        raise InputError(
            f"The matrix has no header row to name its {len(columns):,} concepts. "
            "Add one, or put a concepts.txt with as many names beside it."
        )
    return table


def _is_split(column: LabelColumn) -> bool:
    if column.is_ticks:
        return plain(column.heading) in SPLIT_TICKS
    parts = {PARTS.get(folded(cell)) for cell in column.distinct}
    if means(headings.SPLIT, column.heading):
        return parts != {None} or "split" in plain(column.heading)
    return len(parts) > 1 and None not in parts and not means(headings.TAGS, column.heading)


def _read_parts(table: LabelTable, column: LabelColumn) -> list[str | None]:
    if column.is_ticks:
        ticked, unticked = SPLIT_TICKS[plain(column.heading)]
        return [ticked if column.ticks[cell] else unticked for cell in column.cells]
    parts = {cell: PARTS.get(folded(cell)) for cell in column.distinct}
    for line, photo, cell in zip(table.lines, table.photos, column.cells, strict=True):
        if photo and cell and not parts[cell]:
            raise InputError(f"Line {line} has the split {cell!r}. Use train, validation or test.")
    return [parts[cell] for cell in column.cells]


def _tag_columns(table: LabelTable, columns: list[LabelColumn]) -> list[LabelColumn]:
    """The columns that hold tags as text; none for a matrix."""
    if not columns:
        raise InputError("The table names photos but has no column of labels.")
    if not table.has_header:
        return columns
    headed = [column for column in columns if not means(headings.ROW_NUMBER, column.heading)]
    named = [column for column in headed if means(headings.TAGS, column.heading)]
    ticked = [column for column in headed if column.is_ticks and any(column.cells)]
    if len(ticked) < 2 and any(column not in ticked for column in named):
        chosen = [column for column in named if not _is_numeric(column)] or named
    elif worded := [column for column in named if not _is_numeric(column)]:
        chosen = worded
    elif len(headed) == 1 and (named or not ticked):
        chosen = headed
    else:
        return []
    # An unquoted list spills into cells that have no heading.
    beyond = columns[columns.index(chosen[-1]) + 1 :]
    return chosen + ([] if any(column.heading for column in beyond) else beyond)


def _is_numeric(column: LabelColumn) -> bool:
    return column.is_ticks or all(cell.isdecimal() for cell in column.distinct if cell)


def _read_lists(table: LabelTable, columns: list[LabelColumn], hints: Hints) -> Reading:
    row_a_tag = len(set(table.photos)) < 0.9 * len(table.photos)
    tags_in, separator, how = cut_cells(
        {cell for column in columns for cell in column.distinct},
        hints.known,
        hints.separator,
        may_be_lists=len(columns) == 1 and not row_a_tag,
        headed_as_lists=means(headings.TAG_LISTS, columns[0].heading),
    )
    rows = zip(*(column.cells for column in columns), strict=True)
    tags = [tuple(tag for cell in row for tag in tags_in[cell]) for row in rows]
    headed = [column for column in columns if column.heading]
    note = f"Tags are read from {_listed(headed) or 'the cells beside each name'}, {how}."
    for column in table.columns:
        if means(headings.PRESENCE, column.heading) and column.is_ticks and any(column.cells):
            present = map(column.ticks.get, column.cells)
            tags = [own if counts else () for own, counts in zip(tags, present, strict=True)]
            note += f" A row counts where {column.heading!r} is 1."
            return Reading(tags, [*columns, column], note, separator=separator)
    return Reading(tags, columns, note, separator=separator)


def _read_matrix(table: LabelTable, columns: list[LabelColumn]) -> Reading:
    headed = [column for column in columns if not means(headings.ROW_NUMBER, column.heading)]
    for column in headed:
        _refuse_stray_value(table, column)
    used = [column for column in headed if column.is_ticks]
    if not any("" in column.distinct and any(column.cells) for column in used):
        used = [column for column in used if any(column.cells)]  # blank does not mean "no" here
    if not used:
        raise InputError(
            f"It is not clear which column holds the labels: {_listed(columns)}. "
            "Give that column the heading 'labels', or fill a matrix with 0 and 1."
        )
    concepts = tuple(tidied(column.heading) for column in used)
    rows = zip(*(map(column.ticks.get, column.cells) for column in used), strict=True)
    tags = [tuple(compress(concepts, row)) for row in rows]
    return Reading(tags, used, f"Read as a matrix of {len(used):,} concepts.", concepts)


def _refuse_stray_value(table: LabelTable, column: LabelColumn) -> None:
    """A column that is mostly ticks is a concept with a slip in it, and must not just vanish."""
    if column.is_ticks:
        return
    rows = zip(table.lines, column.cells, strict=True)
    stray = [(line, cell) for line, cell in rows if column.ticks[cell] is None]
    if len(stray) <= sum(map(bool, column.cells)) / 2:
        line, cell = stray[0]
        raise InputError(f"Line {line} has {cell!r} under {column.heading!r}. Use 0 or 1.")


def _listed(columns: list[LabelColumn]) -> str:
    names = [repr(column.heading) if column.heading else "one unnamed" for column in columns]
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
