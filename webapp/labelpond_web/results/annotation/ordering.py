"""Choosing the photos that a page shows, without sorting all the others."""

import numpy as np


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the places of at most `count` values, the highest first.

    In a tie, the earlier leads.
    """
    if not 0 < count < len(values):
        return np.argsort(-values, kind="stable")[:count]
    places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]
