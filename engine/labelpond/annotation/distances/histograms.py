"""Distances between histograms. Each vector is first scaled so that its sizes sum to 1."""

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Distance
from labelpond.annotation.distances.manhattan import padded

TINY = np.float32(1e-30)  # makes 0 over 0 come to 0


class Tanimoto(Distance):
    """1 - p·q / (p·p + q·q - p·q). A zero vector is at 0 from another, and at 1 from the rest."""

    kind = "tanimoto"

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return _shares(vectors)

    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        squares = np.vecdot(queries, queries), np.vecdot(references, references)
        return _tanimoto(queries @ references.T, *squares)


class ChiSquared(Distance):
    """Half the sum of (p - q)² / (|p| + |q|), from 0 to 1."""

    kind = "chi-squared"

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return padded(_shares(vectors))

    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        return _chi_squared(queries, references)


def _shares(vectors: np.ndarray) -> np.ndarray:
    shares = vectors.astype(np.float64, order="C")
    shares /= np.abs(shares).sum(axis=1, keepdims=True) + TINY
    return shares


@njit(cache=True, nogil=True, error_model="numpy")
def _tanimoto(products: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    distances = np.empty(products.shape, np.float32)
    for row in range(len(down)):
        for column in range(len(across)):
            union = down[row] + across[column] - products[row, column]
            distances[row, column] = abs(union - products[row, column]) / (union + TINY)
    return distances


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def _chi_squared(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    distances = np.empty((len(queries), len(references)), np.float32)
    for column in range(len(references)):
        for row in range(len(queries)):
            total = np.float32(0)
            for index in range(queries.shape[1]):
                p, q = queries[row, index], references[column, index]
                total += (p - q) * (p - q) / (abs(p) + abs(q) + TINY)
            distances[row, column] = total / 2
    return distances
