"""Choosing the score from which a tag is given."""

import numpy as np

LEAST_CHANCE = 0.15  # a tag that is less likely would be noise, whatever it does for F


def best_cuts(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return each concept's threshold with the best F, or infinity if it has no positives.

    It lies half way between the last score that is let in and the first that is not.
    """
    cuts = np.full(truth.shape[1], np.inf)
    for column in np.flatnonzero(truth.any(axis=0)):
        everything = np.sort(scores[:, column])
        positives = np.sort(scores[truth[:, column], column])
        below = everything.searchsorted(positives)
        hits = len(positives) - positives.searchsorted(positives)
        first = below[np.argmax(hits / (len(everything) - below + len(positives)))]
        around = everything[max(first - 1, 0) : first + 1]
        cuts[column] = around[np.isfinite(around)].mean(dtype=np.float64)
    return cuts


def macro_f_along(scores: np.ndarray, truth: np.ndarray, ts: np.ndarray) -> np.ndarray:
    """Return macro F for each of the thresholds `ts`, when all concepts share one."""
    total, present = np.zeros(len(ts)), np.flatnonzero(truth.any(axis=0))
    for column in present:
        everything, positives = scores[:, column], scores[truth[:, column], column]
        given, hits = (len(s) - np.sort(s).searchsorted(ts) for s in (everything, positives))
        total += 2 * hits / (given + len(positives))
    return total / len(present)


def expected_f_cuts(probabilities: np.ndarray) -> np.ndarray:
    """Return, for each concept, half of the best F that its probabilities promise.

    A tag that is likelier than that raises the expected F. Expected hits are far
    steadier than counted ones when a concept has few photos.
    """
    hits = np.sort(probabilities.T, axis=1)[:, ::-1].cumsum(axis=1, dtype=np.float64)
    promised = 2 * hits / (np.arange(1, len(probabilities) + 1) + hits[:, -1:])
    return np.maximum(promised.max(axis=1) / 2, LEAST_CHANCE)


def precision_cut(probabilities: np.ndarray, truth: np.ndarray, target: float) -> float:
    """Return the lowest threshold at which all tags reach the target, expected and counted.

    `truth` holds the number of hits that each cell counts for.
    """
    likely = probabilities > target / 4
    ranked = np.argsort(-probabilities[likely], kind="stable")
    chances, given = probabilities[likely][ranked], np.arange(1, len(ranked) + 1)
    hits = np.minimum(chances.cumsum(dtype=np.float64), truth[likely][ranked].cumsum())
    whole = np.diff(chances, append=0) < 0  # tied scores pass together
    reaching = np.flatnonzero((hits >= target * given) & whole)
    return float(chances[reaching[-1]] if len(reaching) else chances.max(initial=target))
