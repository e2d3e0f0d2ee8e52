"""Minkowski distances: Manhattan, Euclidean and every other order."""

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.annotation.distances.base import Distance, Prefilter
from labelpond.annotation.distances.euclidean import points, screen_points, squares_between
from labelpond.annotation.distances.manhattan import manhattan, padded


class Minkowski(Distance):
    kind = "minkowski"

    order: float = Field(2, ge=1, le=10, description="The exponent: 1 is Manhattan, 2 Euclidean.")

    @property
    def title(self) -> str:
        return f"l{self.order:g}"

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        if self.order == 1:
            return padded(vectors)
        return points(vectors) if self.order == 2 else vectors.astype(np.float64, order="C")

    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        if self.order == 1:
            return manhattan(queries, references)
        if self.order == 2:
            return np.sqrt(squares_between(queries, references))
        return _any_order(queries, references, self.order)

    def screen(self, references: np.ndarray, queries: np.ndarray) -> Prefilter:
        if self.order == 2:
            return screen_points(references, queries, np.sqrt)
        return super().screen(references, queries)


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _any_order(queries: np.ndarray, references: np.ndarray, order: float) -> np.ndarray:
    """Return the Minkowski distances, queries by references.

    Whole powers are multiplied out, which is many times faster than `pow`.
    """
    distances = np.empty((len(queries), len(references)), np.float32)
    gaps, powers, whole = np.empty(queries.shape[1]), np.empty(queries.shape[1]), int(order)
    for row, column in np.ndindex(distances.shape):
        for index in range(len(gaps)):
            gaps[index] = powers[index] = abs(queries[row, index] - references[column, index])
        for _ in range(whole - 1):
            for index in range(len(gaps)):
                powers[index] *= gaps[index]
        if order != whole:
            for index in range(len(gaps)):
                powers[index] *= gaps[index] ** (order - whole)
        total = 0.0
        for index in range(len(gaps)):
            total += powers[index]
        distances[row, column] = total ** (1 / order)
    return distances
