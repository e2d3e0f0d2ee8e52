"""Counting what a prediction leaves out as missed."""

import numpy as np

from labelpond.annotation.prediction import Gallery, Prediction


def rank_last(scores: np.ndarray) -> None:
    """Replaces each NaN by a score below all the others."""
    lowest = np.fmin.reduce(scores, axis=None, initial=np.inf)
    scores[np.isnan(scores)] = 0 if lowest > 0 else 2 * lowest - 1


def take_rows(prediction: Prediction, rows: np.ndarray) -> Prediction:
    """A row of -1 is a photo that the run failed on: it ranks last, and gets no tags."""
    scores, decided = prediction.scores[rows], prediction.decided[rows]
    if (failed := rows < 0).any():
        scores[failed], decided[failed] = np.nan, False
        rank_last(scores)
        return Prediction(prediction.concepts, scores, decided)
    galleries = tuple(
        Gallery(each.title, each.rows[rows], each.distances[rows], each.weights[rows])
        for each in prediction.galleries
    )
    return Prediction(prediction.concepts, scores, decided, galleries)
