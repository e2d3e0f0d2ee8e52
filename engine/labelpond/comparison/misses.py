"""Counting what a prediction leaves out as missed."""

from collections.abc import Iterator

import numpy as np

from labelpond.annotation.prediction import Prediction


def rank_last(scores: np.ndarray) -> None:
    """Replace each NaN, in place, by a score below all the others."""
    scores[np.isnan(scores)] = _below(np.fmin.reduce(scores, axis=None, initial=np.inf))


def take_rows(prediction: Prediction, rows: np.ndarray) -> Iterator[Prediction]:
    """Yield the rows in parts. One of -1 is a photo that failed: it ranks last, with no tags."""
    if not (failed := rows < 0).any():
        yield from prediction.parts(rows)
        return
    lowest = min(part.scores.min(initial=np.inf) for part in prediction.parts(rows[~failed]))
    for part in prediction.parts(rows):
        own, failed = np.split(failed, [len(part.scores)])
        part.scores[own], part.decided[own] = _below(lowest), False
        yield Prediction(part.concepts, part.scores, part.decided)


def _below(lowest: float) -> float:
    return 0 if lowest > 0 else 2 * lowest - 1
