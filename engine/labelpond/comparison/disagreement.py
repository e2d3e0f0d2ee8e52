"""On which photos one annotation run does better than another."""

from collections.abc import Sequence

import numpy as np


def ranks(scores: np.ndarray) -> np.ndarray:
    """1 for the highest. Tied photos all take the last of their places, as in AP."""
    return len(scores) - np.sort(scores).searchsorted(scores)


def rank_advantage(first: np.ndarray, second: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Positive where the first ranking is better. A ratio, since AP hangs on the top places."""
    return np.log(second / first) * np.where(truth, 1, -1)


def mistakes(decided: np.ndarray, columns: Sequence[int], truth: np.ndarray) -> np.ndarray:
    """Each photo's number of wrong and missed tags. `truth` has only the given columns."""
    return np.count_nonzero(decided.take(columns, axis=1) != truth, axis=1)
