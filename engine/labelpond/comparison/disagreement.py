"""On which photos one annotation run does better than another."""

import numpy as np


def ranks(scores: np.ndarray) -> np.ndarray:
    """Rank scores from 1 for the highest.

    Tied photos all take the last of their places, as in AP.
    """
    _, levels, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return np.cumsum(counts[::-1])[::-1][levels]


def precision_lost(places: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return what each photo costs a concept's AP, times the number of photos that have it.

    One with the concept loses the precision at its place. One without shares the blame for each
    that it outranks or ties. So either kind adds up to the whole loss.
    """
    wanted = np.sort(places[truth])
    hits = np.cumsum(np.bincount(wanted, minlength=len(places) + 1))  # down to each place
    lost = 1 - hits[places] / places
    blame = np.append(np.cumsum(1 / wanted[::-1])[::-1], 0)
    return np.where(truth, lost, blame[hits[places - 1]])
