"""Lining up arrays that list a dataset's photos in different orders."""

import numpy as np


def places_in(listed: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Give each wanted photo id's place among the listed ones, or -1 where it is not there."""
    if np.array_equal(listed, wanted):
        return np.arange(len(wanted))
    if not len(listed):
        return np.full(len(wanted), -1)
    # A table is several times faster than a search. Its two ends stand for all ids beyond them.
    before = listed.min() - 1
    table = np.full(listed.max() - before + 2, -1)
    table[listed - before] = np.arange(len(listed))
    return table.take(wanted - before, mode="clip")


def values_at(values: np.ndarray, places: np.ndarray, missing: float) -> np.ndarray:
    """Give the value at each place, and `missing` at a place of -1."""
    return np.append(values, values.dtype.type(missing))[places]
