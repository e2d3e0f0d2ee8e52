"""Choosing the score from which a tag is given."""

import numpy as np

from labelpond.annotation.metrics.decisions import Tally


def macro_f(decided: np.ndarray, truth: np.ndarray) -> float:
    return float(np.nanmean(Tally.of(decided, truth).f))


def best_cuts(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each concept, the threshold with the best F; infinity if it has no positives.

    It lies half way between the last score that is let in and the first that is not.
    """
    cuts = np.full(truth.shape[1], np.inf)
    for column in np.flatnonzero(truth.any(axis=0)):
        everything = np.sort(scores[:, column])
        positives = np.sort(scores[truth[:, column], column])
        below = everything.searchsorted(positives)
        hits = len(positives) - positives.searchsorted(positives)
        first = below[np.argmax(hits / (len(everything) - below + len(positives)))]
        cuts[column] = everything[max(first - 1, 0) : first + 1].mean(dtype=np.float64)
    return cuts


def macro_f_along(scores: np.ndarray, truth: np.ndarray, ts: np.ndarray) -> np.ndarray:
    """Macro F for each of the thresholds `ts`, when all concepts share one."""
    total, present = np.zeros(len(ts)), np.flatnonzero(truth.any(axis=0))
    for column in present:
        everything, positives = scores[:, column], scores[truth[:, column], column]
        given, hits = (len(s) - np.sort(s).searchsorted(ts) for s in (everything, positives))
        total += 2 * hits / (given + len(positives))
    return total / len(present)
