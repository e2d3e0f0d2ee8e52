"""Distances that ignore a vector's length."""

import numpy as np

from labelpond.annotation.distances.base import Distance, Prefilter
from labelpond.annotation.distances.euclidean import points, screen_points, squares_between


class Cosine(Distance):
    """1 less the cosine: half the squared distance between unit vectors.

    A zero vector is at 0 from another, and at 1 from all the rest.
    """

    kind = "cosine"

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        # One more axis gives zero vectors a direction of their own.
        units = np.zeros((len(vectors), vectors.shape[1] + 1), np.float32)
        units[:, :-1] = vectors
        units[:, -1] = np.vecdot(units, units) == 0
        units /= np.sqrt(np.vecdot(units, units))[:, None]
        return points(units)

    def compare(self, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
        return squares_between(queries, references) / 2

    def screen(self, references: np.ndarray, queries: np.ndarray) -> Prefilter:
        return screen_points(references, queries, lambda squares: squares / 2)


class Correlation(Cosine):
    """1 less Pearson's correlation. Constant vectors are like the cosine's zero vectors."""

    kind = "correlation"

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return super().prepare(vectors - vectors.mean(axis=1, keepdims=True, dtype=np.float64))
