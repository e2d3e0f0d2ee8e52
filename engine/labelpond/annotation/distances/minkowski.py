"""Minkowski distances: Manhattan, Euclidean and every other order."""

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.annotation.distances.base import Distance

FLOAT32_WHOLE_NUMBERS = 2**24


class Minkowski(Distance):
    kind = "minkowski"

    order: float = Field(2, ge=1, le=10, description="The exponent: 1 is Manhattan, 2 Euclidean.")

    @property
    def title(self) -> str:
        return f"l{self.order:g}"

    def between(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        exact = self.order <= 2 and _fits_float32(queries) and _fits_float32(references)
        precision = np.float32 if exact else np.float64
        if self.order == 2:
            return _euclidean(queries.astype(precision), references.astype(precision))
        columns = np.ascontiguousarray(references.T, precision)
        return _any_order(queries.astype(precision), columns, self.order)


def _fits_float32(vectors: np.ndarray) -> bool:
    """Whether float32, which is twice as fast, adds up squares of these without rounding."""
    if vectors.dtype.kind != "u":
        return False
    return 2 * vectors.shape[1] * int(vectors.max(initial=0)) ** 2 <= FLOAT32_WHOLE_NUMBERS


def _euclidean(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    squares = [np.einsum("ij,ij->i", vectors, vectors) for vectors in (queries, references)]
    return _from_products(queries @ references.T, *squares).astype(np.float32, copy=False)


@njit(cache=True, nogil=True)
def _from_products(products: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Turns inner products into distances in place, given the rows' and columns' squared norms."""
    for row in range(len(down)):
        line, square = products[row], down[row]
        for column in range(len(across)):
            line[column] = np.sqrt(abs(square + across[column] - line[column] - line[column]))
    return products


@njit(cache=True, nogil=True)
def _any_order(queries: np.ndarray, columns: np.ndarray, order: float) -> np.ndarray:
    """`columns` is dimensions by references, so that the innermost loop runs on vector units."""
    distances = np.empty((len(queries), columns.shape[1]), np.float32)
    for row, query in enumerate(queries):
        totals = np.zeros(columns.shape[1], columns.dtype)
        for dimension, value in enumerate(query):
            for column in range(len(totals)):
                gap = abs(value - columns[dimension, column])
                if order == 1:
                    totals[column] += gap
                else:
                    totals[column] += gap**order
        distances[row] = totals if order == 1 else (totals ** (1 / order)).astype(totals.dtype)
    return distances
