"""Gathering the lines of a score file into matrices, a batch of cells at a time."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain

import numpy as np

from labelpond.annotation.reading.headings import tick
from labelpond.annotation.spelling import folded
from labelpond.comparison.score_layouts import ScoreLine
from labelpond.errors import InputError

NO_SCORE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
LARGEST_SCORE = 1e30  # stands in for infinity, such as the log of a probability of 0
CELLS_PER_BATCH = 10_000


class ScoreMatrices:
    """`scores` and `decisions` are photos by concepts, with NaN where the file has none.

    `rows` places each photo as the file spells it, and `columns` each folded concept.
    """

    def __init__(
        self, shape: tuple[int, int], rows: Mapping[str, int], columns: Mapping[str, int]
    ) -> None:
        self.scores = np.full(shape, np.nan)
        self.decisions: np.ndarray | None = None
        self._rows, self._places = rows, cache(lambda names: _places(names, columns))

    def add(self, lines: Iterable[ScoreLine]) -> None:
        for batch in _batches(line for line in lines if line.photo in self._rows):
            self._fill(self.scores, [(line, line.scores) for line in batch if line.scores])
            if deciding := [(line, line.decisions) for line in batch if line.decisions]:
                if self.decisions is None:
                    self.decisions = np.full(self.scores.shape, np.nan, np.float16)
                self._fill(self.decisions, deciding)

    def _fill(self, matrix: np.ndarray, batch: list[tuple[ScoreLine, Sequence[str]]]) -> None:
        cells, lines, rows, columns = [], [], [], []
        for line, own in batch:
            wanted, own_columns = self._places(line.concepts)
            cells += [own[at] for at in wanted]
            lines += [line] * len(wanted)
            rows += [self._rows[line.photo]] * len(wanted)
            columns += own_columns
        largest = min(LARGEST_SCORE, float(np.finfo(matrix.dtype).max) / 2)
        values = _numbers(cells, lines).clip(-largest, largest).astype(matrix.dtype)
        flat, places = (
            matrix.ravel(),
            np.array(rows, int) * matrix.shape[1] + np.array(columns, int),
        )
        # Backwards, so that of two values for one place the first stays.
        new = np.flatnonzero(np.isnan(flat[places]) & ~np.isnan(values))[::-1]
        flat[places[new]] = values[new]
        if len(clashes := np.flatnonzero(np.abs(flat[places] - values) > 0)):
            line = lines[clashes[0]]
            raise InputError(f"Line {line.number} scores {line.photo!r} again, differently.")

    def narrow(self) -> None:
        """Keep single precision, unless that would tie a concept's or a photo's differing scores.

        The singles are written over the doubles, so that the two are never held at once.
        """
        if any(map(_would_tie, chain(self.scores.T, self.scores))):
            return
        shape, size = self.scores.shape, self.scores.size
        for row, singles in enumerate(self.scores.ravel().view(np.float32)[:size].reshape(shape)):
            singles[:] = self.scores[row].astype(np.float32)
        self.scores.resize((size + 1) // 2, refcheck=False)  # gives the other half back
        self.scores = self.scores.view(np.float32)[:size].reshape(shape)


def _batches(lines: Iterable[ScoreLine]) -> Iterator[list[ScoreLine]]:
    batch: list[ScoreLine] = []
    for line in lines:
        batch.append(line)
        if len(batch) * len(line.concepts) >= CELLS_PER_BATCH:
            yield batch
            batch = []
    yield batch


def _places(names: tuple[str, ...], columns: Mapping[str, int]) -> tuple[list[int], list[int]]:
    """Return which of a line's values are wanted, and their columns."""
    wanted: dict[int, int] = {}
    for at, key in enumerate(map(folded, names)):
        if key in columns and wanted.setdefault(columns[key], at) != at:
            raise InputError(f"There are two columns for the concept {names[at]!r}.")
    return list(wanted.values()), list(wanted)


def _numbers(cells: list[str], lines: list[ScoreLine]) -> np.ndarray:
    try:
        return np.array(cells, float)
    except ValueError:
        return np.array(list(map(_number, cells, lines)))


def _number(cell: str, line: ScoreLine) -> float:
    if cell.lower() in NO_SCORE:
        return math.nan
    with suppress(ValueError):
        text = cell.replace(",", ".").replace("−", "-")
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if (ticked := tick(cell)) is None:
        raise InputError(f"Line {line.number} has {cell[:40]!r} where a number is expected.")
    return float(ticked)


def _would_tie(scores: np.ndarray) -> bool:
    ordered = np.sort(scores)
    singles = ordered.astype(np.float32)
    return bool(((singles[1:] == singles[:-1]) & (ordered[1:] != ordered[:-1])).any())
