"""The ways in which other tools lay out scores, each read as lines of one shape."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from labelpond.annotation.reading.cells import CellRow
from labelpond.annotation.reading.headings import PHOTO, TAGS, means
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError

SCORE = re.compile(r"score|conf(idence)?|prob(ability|a)?|logit")
DECISION = re.compile(r"decision|decided|binary|tagged")
TITLE_ROWS, SAMPLE_ROWS = 30, 200


class ScoreLine(NamedTuple):
    number: int
    photo: str
    concepts: tuple[str, ...]
    scores: Sequence[str] | None  # one per concept, like the decisions
    decisions: Sequence[str] | None = None


IsPhoto = Callable[[str], bool]
# Each call goes through the file anew, since it may be too large to hold.
Rows = Callable[[], Iterator[CellRow]]
Lines = Callable[[], Iterator[ScoreLine]]


def from_table(rows: Rows, known: Collection[str], is_photo: IsPhoto) -> Lines:
    """Read a table with a column for each concept, or a row for each photo and concept.

    `known` holds the dataset's concepts, folded.
    """
    start = list(islice(rows(), TITLE_ROWS))
    for at, row in enumerate(start):
        if len(_headed(row, TAGS)) == 1 == len(_headed(row, SCORE)):
            return lambda: _long(row, islice(rows(), at + 1, None), is_photo)
    named = [len({folded(cell) for cell in row.cells}.intersection(known)) for row in start]
    if not any(named):
        raise InputError(
            "No header names a concept of this dataset, or has the columns concept and score. "
            "For a run file with no header, list its concepts in the order of its columns."
        )
    at = named.index(max(named))
    return lambda: _wide(start[at], islice(rows(), at + 1, None), known, is_photo)


def from_run_file(rows: Rows, concepts: tuple[str, ...], is_photo: IsPhoto) -> Lines:
    """Read a file with no header, whose lines hold a photo and then its scores.

    Decisions of 0 or 1 may follow each score, follow all the scores, or stand in a second line for
    the photo.
    """
    first = next((at for at, row in enumerate(rows()) if is_photo(row.cells[0])), 0)
    count = len(concepts)

    def body() -> Iterator[CellRow]:
        return _of_one_width(islice(rows(), first, None), count, is_photo)

    if len(next(body()).cells) - 1 != 2 * count:
        return lambda: _with_second_lines(body(), concepts)
    layouts = (slice(1, None, 2), slice(2, None, 2)), (slice(1, count + 1), slice(count + 1, None))
    for scores, decisions in layouts:
        if all(_is_binary(row.cells[decisions]) for row in body()):
            return lambda: (
                ScoreLine(number, cells[0], concepts, cells[scores], cells[decisions])
                for number, cells in body()
            )
    raise InputError("There are two values for each concept, but neither is always 0 or 1.")


def _of_one_width(rows: Iterator[CellRow], count: int, is_photo: IsPhoto) -> Iterator[CellRow]:
    """Yield rows as wide as the first, which has one or two values for each of `count` concepts."""
    width = 0
    for number, padded in rows:
        cells = _without_blank_end(padded)
        width = width or (2 * count if len(cells) - 1 == 2 * count else count)
        if len(cells) - 1 != width and is_photo(cells[0]):
            raise InputError(
                f"Line {number} has {len(cells) - 1:,} values. For the {count:,} concepts "
                f"listed, every line needs {count:,} scores, or {2 * count:,} with decisions."
            )
        yield CellRow(number, cells)


def _with_second_lines(rows: Iterator[CellRow], concepts: tuple[str, ...]) -> Iterator[ScoreLine]:
    seen = set()
    for number, (photo, *values) in rows:
        if photo in seen and _is_binary(values):
            yield ScoreLine(number, photo, concepts, None, values)
        else:
            yield ScoreLine(number, photo, concepts, values)
        seen.add(photo)


def _wide(
    header: CellRow, rows: Iterator[CellRow], known: Collection[str], is_photo: IsPhoto
) -> Iterator[ScoreLine]:
    titles, sample = _without_blank_end(header.cells), list(islice(rows, SAMPLE_ROWS))
    if folded(titles[0]) in known and all(len(row.cells) == len(titles) + 1 for row in sample):
        titles = ["", *titles]  # R gives its row names no heading
    others = [at for at, title in enumerate(titles) if folded(title) not in known]
    key = _photo_column(CellRow(header.line, titles), others or [0], sample, is_photo)
    concepts = tuple(titles[:key] + titles[key + 1 :])
    for row in _within(len(titles), chain(sample, rows)):
        if row.cells[: len(header.cells)] != header.cells:  # files may be joined end to end
            cells = row.cells[: len(titles)] + [""] * (len(titles) - len(row.cells))
            yield ScoreLine(row.line, cells.pop(key), concepts, cells)


def _long(header: CellRow, rows: Iterator[CellRow], is_photo: IsPhoto) -> Iterator[ScoreLine]:
    (concept,), (score,), decision = (_headed(header, each) for each in (TAGS, SCORE, DECISION))
    others = [at for at in range(len(header.cells)) if at not in (concept, score, *decision)]
    sample = list(islice(rows, SAMPLE_ROWS))
    key = _photo_column(header, others or [0], sample, is_photo)
    for row in _within(len(header.cells), chain(sample, rows)):
        decided = [row.cell(decision[0])] if decision else None
        yield ScoreLine(row.line, row.cell(key), (row.cell(concept),), [row.cell(score)], decided)


def _within(width: int, rows: Iterator[CellRow]) -> Iterator[CellRow]:
    for row in rows:
        if any(row.cells[width:]):
            raise InputError(f"Line {row.line} has more cells than the header has names.")
        yield row


def _photo_column(
    header: CellRow, among: list[int], sample: list[CellRow], is_photo: IsPhoto
) -> int:
    """Choose the column of photos.

    A heading outranks the cells, since row numbers can look like the names of photos.
    """
    names = {at: sum(is_photo(row.cell(at)) for row in sample) for at in among}
    headed = _headed(header, PHOTO)
    return max(
        among, key=lambda at: (names[at] > 0, at in headed, names[at], header.cell(at) != "")
    )


def _headed(header: CellRow, pattern: re.Pattern[str]) -> list[int]:
    return [at for at, title in enumerate(header.cells) if means(pattern, title)]


def _without_blank_end(cells: list[str]) -> list[str]:
    return cells[: next(end for end in range(len(cells), 0, -1) if cells[end - 1])]


def _is_binary(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[01]([.,]0*)?", cell) for cell in set(cells))
