"""Squared Euclidean distances, on which L2, cosine and correlation all rest.

A float32 matrix product is the fastest way to them, but it loses digits, and which ones depends on
a pair's place in the matrix. So a search uses it only to screen, and measures the survivors.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Screen

Finish = Callable[[np.ndarray], np.ndarray]  # from squares to the distance wanted; never falling


def points(vectors: np.ndarray) -> np.ndarray:
    """float32 rows, each followed by its squared length."""
    rows = np.empty((len(vectors), vectors.shape[1] + 1), np.float32)
    rows[:, :-1] = vectors
    rows[:, -1] = np.vecdot(rows[:, :-1], rows[:, :-1])
    return rows


def squares_between(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """For all pairs of `points`, through a float64 product."""
    queries, references = queries.astype(np.float64), references.astype(np.float64)
    for rows in (queries, references):
        rows[:, -1] = np.vecdot(rows[:, :-1], rows[:, :-1])
    squares = _estimates(queries, references)
    squares += queries[:, -1:]
    return np.abs(squares, out=squares).astype(np.float32)


def screen_points(queries: np.ndarray, references: np.ndarray, finish: Finish) -> Screen:
    # A sum of n products errs by at most n half-epsilons of the sum of their sizes. That goes
    # for both estimates of a pair that might be swapped, and for both of their measurements.
    rounding = 2 * (queries.shape[1] + 4) * np.finfo(np.float32).eps
    reach = (np.sqrt(queries[:, -1]) + np.sqrt(references[:, -1].max())) ** 2

    def measure(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        # Taken reference by reference, far less is fetched from memory. 16 bits sort fastest.
        order = columns.astype(np.uint16).argsort(kind="stable")
        return finish(_measure(queries, references, rows, columns, order))

    return Screen(_estimates(queries, references), rounding * reach, measure)


def _estimates(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """|r|² - 2 q·r: the squared distance, less the query's squared length."""
    factors = -2 * queries
    factors[:, -1] = 1
    return factors @ references.T


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _measure(
    queries: np.ndarray,
    references: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    squares = np.empty(len(rows), np.float32)
    for pair in order:
        query, reference, total = queries[rows[pair]], references[columns[pair]], np.float32(0)
        for index in range(len(query) - 1):
            gap = query[index] - reference[index]
            total += gap * gap
        squares[pair] = total
    return squares
