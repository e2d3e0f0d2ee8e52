"""Squared Euclidean distances, on which L2, cosine and correlation all rest.

A float32 matrix product is the fastest way to them, but it loses digits, and which ones depends on
a pair's place in the matrix. So a search uses it only to screen, and measures the survivors.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Prefilter

Finish = Callable[[np.ndarray], np.ndarray]  # from squares to the distance wanted; never falling


def points(vectors: np.ndarray) -> np.ndarray:
    """Return float32 rows, each followed by its squared length."""
    rows = np.empty((len(vectors), vectors.shape[1] + 1), np.float32)
    rows[:, :-1] = vectors
    rows[:, -1] = np.vecdot(rows[:, :-1], rows[:, :-1])
    return rows


def squares_between(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the squared distances of all pairs of `points`, through a float64 product."""
    rows, columns = rows.astype(np.float64), columns.astype(np.float64)
    for side in (rows, columns):
        side[:, -1] = np.vecdot(side[:, :-1], side[:, :-1])
    squares = _estimates(rows, columns)
    squares += columns[:, -1]
    return np.abs(squares, out=squares).astype(np.float32)


def screen_points(references: np.ndarray, queries: np.ndarray, finish: Finish) -> Prefilter:
    """Return a prefilter for two sets of `points`, with a bound on its rounding error."""
    # A sum of n products errs by at most n half-epsilons of the sum of their sizes. That goes
    # for both estimates of a pair that might be swapped, and for both of their measurements.
    rounding = 2 * (queries.shape[1] + 4) * np.finfo(np.float32).eps
    reach = (np.sqrt(queries[:, -1]) + np.sqrt(references[:, -1].max())) ** 2

    def measure(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return finish(_measure(references, queries, rows, columns))

    return Prefilter(_estimates(references, queries), rounding * reach, measure)


def _estimates(references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return |r|² - 2 r·q: the squared distance, less the query's squared length."""
    factors = -2 * queries
    factors[:, -1] = 1
    return references @ factors.T


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _measure(
    references: np.ndarray, queries: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    squares = np.empty(len(rows), np.float32)
    for pair in range(len(rows)):
        reference, query, total = references[rows[pair]], queries[columns[pair]], np.float32(0)
        for index in range(len(query) - 1):
            gap = query[index] - reference[index]
            total += gap * gap
        squares[pair] = total
    return squares
