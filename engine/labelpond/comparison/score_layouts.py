"""The ways in which other tools lay out scores, each read as a list of lines of one shape."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from labelpond.annotation.reading.cells import Row
from labelpond.annotation.reading.headings import PHOTO, TAGS, means
from labelpond.annotation.reading.sheet import folded
from labelpond.errors import InputError

SCORE = re.compile(r"score|conf(idence)?|prob(ability|a)?|logit")
DECISION = re.compile(r"decision|decided|binary|tagged")
TITLE_ROWS, SAMPLE_ROWS = 30, 200

IsPhoto = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class ScoreLine:
    number: int
    photo: str
    concepts: tuple[str, ...]
    scores: Sequence[str] | None  # one a concept, like the decisions
    decisions: Sequence[str] | None = None


def from_table(rows: Sequence[Row], known: Collection[str], is_photo: IsPhoto) -> list[ScoreLine]:
    """Under a header: a column for each concept, or a row for each photo and concept.

    `known` holds the dataset's concepts, folded.
    """
    start = rows[:TITLE_ROWS]
    for at, row in enumerate(start):
        if len(_headed(row, TAGS)) == 1 == len(_headed(row, SCORE)):
            return _long(row, rows[at + 1 :], is_photo)
    named = [len({folded(cell) for cell in row.cells}.intersection(known)) for row in start]
    if not any(named):
        raise InputError(
            "No header names a concept of this dataset. "
            "For a run file with no header, list its concepts in the order of its columns."
        )
    at = named.index(max(named))
    return _wide(rows[at], rows[at + 1 :], known, is_photo)


def from_run_file(
    rows: Sequence[Row], concepts: tuple[str, ...], is_photo: IsPhoto
) -> list[ScoreLine]:
    """With no header: a photo, then its scores. Decisions of 0 or 1 may follow each score, follow
    all the scores, or stand in a second line for the photo.
    """
    first = next((at for at, row in enumerate(rows) if is_photo(row.cells[0])), 0)
    rows = [Row(row.line, _without_blank_end(row.cells)) for row in rows[first:]]
    count = len(concepts)
    width = 2 * count if len(rows[0].cells) - 1 == 2 * count else count
    for row in rows:
        if len(row.cells) - 1 != width and is_photo(row.cells[0]):
            raise InputError(
                f"Line {row.line} has {len(row.cells) - 1:,} values. For the {count:,} concepts "
                f"listed, every line needs {count:,} scores, or {2 * count:,} with decisions."
            )
    if width == count:
        return _with_second_lines(rows, concepts)
    layouts = (slice(1, None, 2), slice(2, None, 2)), (slice(1, count + 1), slice(count + 1, None))
    for scores, decisions in layouts:
        if all(_is_binary(row.cells[decisions]) for row in rows):
            return [
                ScoreLine(row.line, row.cells[0], concepts, row.cells[scores], row.cells[decisions])
                for row in rows
            ]
    raise InputError("There are two values for each concept, but neither is always 0 or 1.")


def _with_second_lines(rows: Sequence[Row], concepts: tuple[str, ...]) -> list[ScoreLine]:
    lines, seen = [], set()
    for number, (photo, *values) in rows:
        decides = photo in seen and _is_binary(values)
        lines.append(
            ScoreLine(number, photo, concepts, *((None, values) if decides else (values,)))
        )
        seen.add(photo)
    return lines


def _wide(
    header: Row, rows: Sequence[Row], known: Collection[str], is_photo: IsPhoto
) -> list[ScoreLine]:
    titles = _without_blank_end(header.cells)
    if folded(titles[0]) in known and all(len(row.cells) == len(titles) + 1 for row in rows):
        titles = ["", *titles]  # R gives its row names no heading
    others = [at for at, title in enumerate(titles) if folded(title) not in known]
    key = _photo_column(Row(header.line, titles), others or [0], rows, is_photo)
    concepts = tuple(titles[:key] + titles[key + 1 :])
    lines = []
    for row in rows:
        if row.cells[: len(header.cells)] == header.cells:
            continue  # files were joined end to end
        if any(row.cells[len(titles) :]):
            raise InputError(f"Line {row.line} has more cells than the header has names.")
        cells = row.cells[: len(titles)] + [""] * (len(titles) - len(row.cells))
        lines.append(ScoreLine(row.line, cells.pop(key), concepts, cells))
    return lines


def _long(header: Row, rows: Sequence[Row], is_photo: IsPhoto) -> list[ScoreLine]:
    (concept,), (score,), decision = (_headed(header, each) for each in (TAGS, SCORE, DECISION))
    others = [at for at in range(len(header.cells)) if at not in (concept, score, *decision)]
    key = _photo_column(header, others or [0], rows, is_photo)
    if longer := next((row for row in rows if any(row.cells[len(header.cells) :])), None):
        raise InputError(f"Line {longer.line} has more cells than the header has names.")
    return [
        ScoreLine(
            row.line,
            row.cell(key),
            (row.cell(concept),),
            [row.cell(score)],
            [row.cell(at) for at in decision[:1]] or None,
        )
        for row in rows
    ]


def _photo_column(header: Row, among: list[int], rows: Sequence[Row], is_photo: IsPhoto) -> int:
    """A heading outranks the cells, since row numbers can look like the names of photos."""
    names = {at: sum(is_photo(row.cell(at)) for row in rows[:SAMPLE_ROWS]) for at in among}
    headed = _headed(header, PHOTO)
    return max(
        among, key=lambda at: (names[at] > 0, at in headed, names[at], header.cell(at) != "")
    )


def _headed(header: Row, pattern: re.Pattern[str]) -> list[int]:
    return [at for at, title in enumerate(header.cells) if means(pattern, title)]


def _without_blank_end(cells: list[str]) -> list[str]:
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _is_binary(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[01]([.,]0*)?", cell) for cell in set(cells))
