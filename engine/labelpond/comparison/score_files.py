"""Reading another tool's scores for photos."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading.cells import read_rows
from labelpond.annotation.reading.headings import tick
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.sheet import Entry, Sheet, folded
from labelpond.comparison.misses import ranked_last
from labelpond.comparison.score_layouts import ScoreLine, from_run_file, from_table
from labelpond.errors import InputError, Problem

NO_SCORE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
LARGEST_SCORE = 1e30  # stands in for infinity, such as the log of a probability of 0


@dataclass(frozen=True)
class OutsideScores:
    prediction: Prediction  # for every photo and concept asked for; what the file lacks is missed
    given: np.ndarray  # bool, photos by concepts: the file has this score
    ignored: list[str]  # its columns or concepts that were not asked for
    problems: list[Problem]  # its lines that match no photo
    has_decisions: bool


def read_scores(
    path: Path,
    photos: Sequence[str],
    concepts: tuple[str, ...],
    *,
    columns: Sequence[str] = (),
    threshold: float = 0.5,
) -> OutsideScores:
    """A score table or, if `columns` names its concepts in order, a run file with no header.

    Unless the file holds decisions, a photo gets the tags that score `threshold` or more.
    """
    index, known = PhotoIndex(photos), {folded(name): at for at, name in enumerate(concepts)}
    is_photo = index.could_name_photo
    rows = list(read_rows(path, lambda cell: is_photo(cell) or folded(cell) in known))
    if not rows:
        raise InputError("The file is empty.")
    lines = (
        from_run_file(rows, tuple(columns), is_photo)
        if columns
        else from_table(rows, known, is_photo)
    )
    if not lines:
        raise InputError("The file has a header, but no scores.")
    matched, problems = _matched(lines, index)
    scores, decisions = _filled(matched, (len(photos), len(concepts)), known)
    given, has_decisions = ~np.isnan(scores), not np.isnan(decisions).all()
    if not given.any():
        raise InputError("The file has no score for any concept of this dataset.")
    decided = decisions == 1 if has_decisions else scores >= threshold
    named = dict.fromkeys(
        name for each in dict.fromkeys(x.concepts for x in lines) for name in each
    )
    ignored = [name for name in named if name and folded(name) not in known]
    prediction = Prediction(concepts, ranked_last(_narrowed(scores)), decided)
    return OutsideScores(prediction, given, ignored, problems, has_decisions)


def _matched(
    lines: Sequence[ScoreLine], index: PhotoIndex
) -> tuple[list[tuple[int, ScoreLine]], list[Problem]]:
    entries = {line.photo: Entry(line.number, line.photo, ()) for line in reversed(lines)}
    found = index.match(Sheet("the file", tuple(reversed(entries.values()))))
    rows = {entry.photo: row for row, entry in found.entries}
    return [(rows[line.photo], line) for line in lines if line.photo in rows], found.problems


def _filled(
    matched: Iterable[tuple[int, ScoreLine]], shape: tuple[int, int], known: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Scores and decisions, NaN where there is none."""

    @cache
    def places(names: tuple[str, ...]) -> tuple[list[int], np.ndarray]:
        """Which of a line's values are wanted, and their columns."""
        wanted: dict[int, int] = {}
        for at, key in enumerate(map(folded, names)):
            if key in known and wanted.setdefault(known[key], at) != at:
                raise InputError(f"There are two columns for the concept {names[at]!r}.")
        return list(wanted.values()), np.array(list(wanted), int)

    scores, decisions = np.full(shape, np.nan), np.full(shape, np.nan, np.float16)
    for row, line in matched:
        wanted, columns = places(line.concepts)
        for cells, target in ((line.scores, scores[row]), (line.decisions, decisions[row])):
            if cells is not None:
                values = _numbers([cells[at] for at in wanted], line.number)
                if (np.abs(target[columns] - values) > 0).any():
                    raise InputError(
                        f"Line {line.number} scores {line.photo!r} again, differently."
                    )
                target[columns] = np.fmax(target[columns], values)
    return scores, decisions


def _numbers(cells: list[str], line: int) -> np.ndarray:
    try:
        values = np.array(cells, float)
    except ValueError:
        values = np.array([_number(cell, line) for cell in cells])
    return values.clip(-LARGEST_SCORE, LARGEST_SCORE)


def _number(cell: str, line: int) -> float:
    if cell.lower() in NO_SCORE:
        return math.nan
    with suppress(ValueError):
        text = cell.replace(",", ".").replace("−", "-")
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if (ticked := tick(cell)) is None:
        raise InputError(f"Line {line} has {cell[:40]!r} where a number is expected.")
    return float(ticked)


def _narrowed(scores: np.ndarray) -> np.ndarray:
    """In single precision, unless that would tie scores that differ, and so change AP."""
    distinct = np.unique(scores)
    is_safe = len(np.unique(distinct.astype(np.float32))) == len(distinct)
    return scores.astype(np.float32) if is_safe else scores
