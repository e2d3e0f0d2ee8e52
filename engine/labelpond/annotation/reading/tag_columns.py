"""Choosing the columns of a table that hold tags as text."""

from labelpond.annotation.reading import headings
from labelpond.annotation.reading.columns import LabelColumn, LabelTable, listed
from labelpond.annotation.reading.headings import means, words_in
from labelpond.annotation.reading.literals import tags_in_literal
from labelpond.annotation.reading.separators import ANY_MARK
from labelpond.annotation.reading.tag_lists import are_sentences
from labelpond.errors import InputError

FEWEST_TO_COMPARE = 4  # rows, below which columns of tags need not share a word


def tag_columns(table: LabelTable, columns: list[LabelColumn]) -> list[LabelColumn]:
    """Choose among `columns`. The choice is empty if the table is to be read as a matrix."""
    if not columns:
        raise InputError("The table names photos but has no column of labels.")
    if not table.has_header:
        return _without_headings(columns)
    headed = [column for column in columns if not means(headings.ROW_NUMBER, column.heading)]
    if is_from_label_studio(table):
        headed = [column for column in headed if not means(headings.BOOKKEEPING, column.heading)]
        controls = [column for column in headed if _holds_results(column)]
        named = [column for column in headed if means(headings.TAGS, column.heading)]
        if controls:
            return [column for column in headed if column in controls + named]
    chosen = _by_heading(headed) or _by_content(headed)
    # An unquoted list spills into cells that have no heading.
    beyond = columns[columns.index(chosen[-1]) + 1 :] if chosen else []
    return chosen + ([] if any(column.heading for column in beyond) else beyond)


def is_from_label_studio(table: LabelTable) -> bool:
    return any(means(headings.LABEL_STUDIO, column.heading) for column in table.columns)


def _holds_results(column: LabelColumn) -> bool:
    return any('":' in cell and tags_in_literal(cell) for cell in column.distinct)


def _by_heading(columns: list[LabelColumn]) -> list[LabelColumn]:
    named = [column for column in columns if means(headings.TAGS, column.heading)]
    if worded := [column for column in named if not column.is_numeric]:
        return worded
    ticked = [column for column in columns if column.is_ticks and any(column.cells)]
    if len(ticked) < 2 and any(column not in ticked for column in named):
        return named  # class numbers
    ending = [
        column
        for column in columns
        if any(means(headings.TAGS, word) for word in words_in(column.heading)[-1:])
        if not column.is_numeric and not means(headings.PREDICTED, column.heading)
    ]
    if len(ending) == 1:  # such as `Finding Labels`
        return ending
    others = [column for column in columns if not _is_bookkeeping(column)]
    return named if len(named) == 1 and set(others) <= set(named) else []


def _by_content(columns: list[LabelColumn]) -> list[LabelColumn]:
    """Find the one column that can hold tags, under whatever heading."""
    others = [column for column in columns if not means(headings.BOOKKEEPING, column.heading)]
    others = others or columns
    alone = others if len(others) == 1 and not others[0].is_ticks else []  # perhaps class numbers
    telling = alone or [column for column in others if not _is_bookkeeping(column)]
    ticked = [column for column in telling if column.is_ticks and any(column.cells)]
    worded = [column for column in telling if not (column.is_numeric or column.is_mostly_ticks)]
    captions = [column for column in worded if are_sentences(column.distinct)]
    if captions and captions == worded and not ticked:
        raise InputError(f"{listed(captions)} holds sentences, not tags.")
    worded = [column for column in worded if column not in captions]
    lists = [column for column in worded if _holds_lists(column)]
    if ticked:
        return lists if len(ticked) == len(lists) == 1 else []
    return next((own for own in (worded, lists, alone) if len(own) == 1), [])


def _is_bookkeeping(column: LabelColumn) -> bool:
    is_number = column.heading.endswith("#") or words_in(column.heading)[-1:] == ["id"]
    return column.is_constant or is_number or means(headings.BOOKKEEPING, column.heading)


def _holds_lists(column: LabelColumn) -> bool:
    """Tell whether some cells hold several words between marks, which are not just prose."""
    marked = [cell for cell in column.distinct if ANY_MARK.search(cell)]
    pieces = [piece.strip("[]'\" ") for cell in column.distinct for piece in ANY_MARK.split(cell)]
    return bool(marked) and len(set(pieces)) < len(pieces)


def _without_headings(columns: list[LabelColumn]) -> list[LabelColumn]:
    """Tell a list that spills over several columns from tags beside other facts."""
    varied = [columns[0], *(column for column in columns[1:] if not column.is_constant)]
    worded = [column for column in varied if "" in column.distinct or not column.is_numeric]
    chosen = worded or varied
    if len(lists := list(filter(_holds_lists, chosen))) == 1:
        return lists
    if len(chosen[0].cells) >= FEWEST_TO_COMPARE and len(chosen) > 1:
        for column in chosen[1:]:
            elsewhere = set().union(*(other.distinct for other in chosen if other is not column))
            if "" not in column.distinct and column.distinct.isdisjoint(elsewhere):
                raise InputError(
                    f"The table has no header row, so it is not clear whether {column.cells[0]!r} "
                    "is a tag. Add one, with 'labels' above each column of tags."
                )
    return chosen
