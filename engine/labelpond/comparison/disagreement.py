"""On which photos one annotation run does better than another."""

import numpy as np


def ranks(scores: np.ndarray) -> np.ndarray:
    """1 for the highest. Tied photos all take the last of their places, as in AP."""
    return len(scores) - np.sort(scores).searchsorted(scores)


def precision_lost(places: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What each photo costs a concept's AP, from its `ranks`, times the number that have it.

    One with the concept loses the precision at its place. One without shares the blame for each
    that it outranks or ties. So either kind adds up to the whole loss.
    """
    wanted = np.sort(places[truth])
    lost = 1 - wanted.searchsorted(places, side="right") / places
    blame = np.append(np.cumsum(1 / wanted[::-1])[::-1], 0)
    return np.where(truth, lost, blame[wanted.searchsorted(places)])
