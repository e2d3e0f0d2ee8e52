"""Reading another tool's scores for photos."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading.cells import CellRow, read_rows
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.spelling import folded
from labelpond.comparison.misses import rank_last
from labelpond.comparison.score_layouts import Lines, ScoreLine, from_run_file, from_table
from labelpond.comparison.score_matrices import ScoreMatrices
from labelpond.errors import InputError, Problem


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
    """Read a score table or, if `columns` names its concepts in order, a headerless run file.

    Unless the file holds decisions, a photo gets the tags that score `threshold` or more.
    """
    index, known = PhotoIndex(photos), {folded(name): at for at, name in enumerate(concepts)}
    lines = _lines(path, index, known, tuple(columns))
    entries, named = _names(lines())
    matched = index.match(Sheet("the file", entries))
    rows = {entry.photo: row for row, entry in matched.entries}
    found = ScoreMatrices((len(photos), len(concepts)), rows, known)
    found.add(lines())
    has_decisions = found.decisions is not None and not np.isnan(found.decisions).all()
    decided = np.asarray(found.decisions == 1 if has_decisions else found.scores >= threshold)
    found.narrow()
    if not (given := ~np.isnan(found.scores)).any():
        raise InputError("The file has no score for any concept of this dataset.")
    rank_last(found.scores)
    ignored = [name for name in named if name and folded(name) not in known]
    prediction = Prediction(concepts, found.scores, decided)
    return OutsideScores(prediction, given, ignored, matched.problems, has_decisions)


def _lines(
    path: Path, index: PhotoIndex, known: Collection[str], columns: tuple[str, ...]
) -> Lines:
    is_photo = index.could_name_photo

    def rows() -> Iterator[CellRow]:
        return iter(read_rows(path, lambda cell: is_photo(cell) or folded(cell) in known))

    if not any(rows()):
        raise InputError("The file is empty.")
    return from_run_file(rows, columns, is_photo) if columns else from_table(rows, known, is_photo)


def _names(lines: Iterable[ScoreLine]) -> tuple[tuple[Entry, ...], list[str]]:
    """Return the file's photos, each with its first line, and its concepts."""
    photos: dict[str, int] = {}
    headers: dict[tuple[str, ...], None] = {}
    for line in lines:
        photos.setdefault(line.photo, line.number)
        headers[line.concepts] = None
    if not photos:
        raise InputError("The file has a header, but no scores.")
    entries = tuple(Entry(number, photo, ()) for photo, number in photos.items())
    return entries, list(dict.fromkeys(name for header in headers for name in header))
