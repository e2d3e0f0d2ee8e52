"""Metrics of continuous scores. Tied scores count as one step, so photo order never matters."""

import numpy as np


def precision_recall_curve(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One concept's precision and recall at each distinct score, from the highest down.

    Both are empty when no photo has the concept.
    """
    positives = scores[truth]
    thresholds = np.unique(scores)[::-1] if len(positives) else positives
    hits = _count_reaching(positives, thresholds)
    return hits / _count_reaching(scores, thresholds), hits / len(positives)


def average_precisions(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The AP of each column, or NaN for one with no positives."""
    precisions = np.full(scores.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0)):
        everything = scores[:, column]
        positives = np.sort(everything[truth[:, column]])
        hits = _count_reaching(positives, positives)
        precisions[column] = np.mean(hits / _count_reaching(everything, positives))
    return precisions


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    return float(np.nanmean(average_precisions(scores, truth)))


def _count_reaching(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(scores) - np.sort(scores).searchsorted(thresholds)
