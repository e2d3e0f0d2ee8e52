"""Labels from a table: tag lists, a row for each tag, or a matrix."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading import headings, marks
from labelpond.annotation.reading.cells import CellRow
from labelpond.annotation.reading.columns import (
    LabelColumn,
    LabelTable,
    NamesPhoto,
    listed,
    read_columns,
)
from labelpond.annotation.reading.headings import NULL, PARTS, SPLIT_TICKS, means, plain
from labelpond.annotation.reading.matrices import concept_columns, matrix_entries, with_concept_list
from labelpond.annotation.reading.metadata import table_metadata
from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.tag_columns import is_from_label_studio, tag_columns
from labelpond.annotation.reading.tag_lists import cut_cells
from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError


@dataclass(frozen=True)
class Hints:
    """These are what a table cannot tell by itself."""

    names_photo: NamesPhoto = has_photo_suffix
    known: Set[str] = frozenset()  # folded training concepts, which settle a small table
    separator: str = "auto"
    concept_list: Callable[[int], Sequence[str]] = lambda count: ()  # for a bare matrix
    column: str = ""  # the heading of the tags, if that is settled

    def is_key(self, cell: str) -> bool:
        return self.names_photo(cell) or means(headings.KEY, cell)


@dataclass(frozen=True)
class TableReading:
    entries: list[Entry]  # one for each row
    used: list[LabelColumn]
    note: str
    concepts: tuple[str, ...] = ()
    separator: str | None = None


def read_table(name: str, rows: Iterable[CellRow], hints: Hints) -> Sheet:
    """Read a text table, a worksheet or JSON records. Errors do not name the file."""
    table = with_concept_list(read_columns(list(rows), hints.names_photo), hints.concept_list)
    split = next((column for column in table.columns if _is_split(column)), None)
    columns = [column for column in table.columns if column is not split]
    reading = _read_labels(table, columns, hints)
    entries, used, notes = reading.entries, set(reading.used), [reading.note]
    if split:
        parts = _read_parts(table, split)
        entries = [replace(entry, part=part) for entry, part in zip(entries, parts, strict=True)]
    if unused := [column for column in columns if column not in used and any(column.cells)]:
        notes.append(f"Columns not used as labels: {listed(unused)}.")
        if metadata := table_metadata([(column.heading, column.cells) for column in unused]):
            entries = [replace(e, metadata=own) for e, own in zip(entries, metadata, strict=True)]
    return Sheet(name, tuple(entries), reading.concepts, tuple(notes), separator=reading.separator)


def _read_labels(table: LabelTable, columns: list[LabelColumn], hints: Hints) -> TableReading:
    labels, unlisted = table.column(marks.LABELS), table.column(marks.UNLISTED)
    if labels and unlisted:
        return _read_export(table, labels, unlisted)
    if hints.column:
        if not (wanted := table.column(hints.column)):
            raise InputError(f"It has no column {hints.column!r}, only {listed(columns)}.")
        return _read_lists(table, [wanted], hints)
    if lists := tag_columns(table, columns):
        return _read_lists(table, lists, hints)
    used = concept_columns(table, columns, hints.known)
    concepts = tuple(tidied(column.heading) for column in used)
    note = f"Read as a matrix of {len(used):,} concepts."
    return TableReading(matrix_entries(table, used), used, note, concepts)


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
        if photo and cell and not parts[cell] and cell not in headings.MISSING:
            raise InputError(f"Line {line} has the split {cell!r}. Use train, validation or test.")
    return [parts[cell] for cell in column.cells]


def _read_export(table: LabelTable, labels: LabelColumn, unlisted: LabelColumn) -> TableReading:
    """Read a table that Labelpond wrote, in which nothing has to be guessed."""
    lists = {field: column for field in marks.LIST_FIELDS if (column := table.column(field))}
    used = [labels, *lists.values()]
    tags = cut_cells(set().union(*(column.distinct for column in used)), "commas").tags
    entries = [
        marks.with_marks(
            Entry(line, photo, tags[labels.cells[row]]),
            unlisted.cells[row],
            {field: tags[column.cells[row]] for field, column in lists.items()},
        )
        for row, (line, photo) in enumerate(zip(table.lines, table.photos, strict=True))
    ]
    return TableReading(entries, [*used, unlisted], "Read as an export from Labelpond.")


def _read_lists(table: LabelTable, columns: list[LabelColumn], hints: Hints) -> TableReading:
    has_row_per_tag = len(set(table.photos)) < 0.9 * len(table.photos)
    may_be_lists = len(columns) == 1 and not has_row_per_tag
    is_label_studio = hints.separator == "auto" and is_from_label_studio(table)
    lists = cut_cells(
        {cell for column in columns for cell in column.distinct},
        "none" if is_label_studio else hints.separator,  # which writes several choices as JSON
        hints.known,
        means(headings.TAG_LISTS, columns[0].heading) if may_be_lists else None,
    )
    annotation = table.column("annotation_id") if is_label_studio else None
    entries = []
    for row, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        tags = tuple(tag for cell in cells for tag in lists.tags[cell])
        is_unlabelled = cells == (NULL,) or (annotation and annotation.cells[row] in ("", NULL))
        unlisted = Answer.UNKNOWN if is_unlabelled and not tags else None
        entries.append(Entry(table.lines[row], table.photos[row], tags, unlisted=unlisted))
    source = listed([column for column in columns if column.heading])
    note = f"Tags are read from {source or 'the cells beside each name'}, {lists.description}."
    for column in table.columns:
        if means(headings.PRESENCE, column.heading) and column.is_ticks and any(column.cells):
            entries = list(map(_as_answered, entries, map(column.ticks.get, column.cells)))
            note += f" A row says yes where {column.heading!r} is 1, and no where it is 0."
            return TableReading(entries, [*columns, column], note, separator=lists.separator)
    return TableReading(entries, columns, note, separator=lists.separator)


def _as_answered(entry: Entry, is_present: bool | None) -> Entry:
    if is_present:
        return entry
    answer = Answer.UNKNOWN if is_present is None else Answer.NO
    return replace(entry, tags=(), answers=tuple((tag, answer) for tag in entry.tags))
