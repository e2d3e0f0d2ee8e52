"""Sums of absolute differences, which no matrix product gives."""

import numpy as np
from numba import njit

LANES = 16
CACHED_BYTES = 2**17  # this much of the references stays in the processor's cache


def padded(vectors: np.ndarray) -> np.ndarray:
    """float32 rows, with zeros added to fill the last vector register."""
    rows = np.zeros((len(vectors), -(-vectors.shape[1] // LANES) * LANES), np.float32)
    rows[:, : vectors.shape[1]] = vectors
    return rows


@njit(cache=True, nogil=True)
def manhattan(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """For all pairs of `padded` rows."""
    distances = np.empty((len(queries), len(references)), np.float32)
    batch, last = max(4, CACHED_BYTES // references.strides[0]), len(queries) - 1
    for start in range(0, len(references), batch):
        for top in range(0, len(queries), 4):
            # The last query is repeated, so that every pair is summed by the same instructions.
            rows = top, min(top + 1, last), min(top + 2, last), min(top + 3, last)
            for column in range(start, min(start + batch, len(references))):
                sums = _four_sums(queries, rows, references, column)
                for index in range(4):
                    distances[rows[index], column] = sums[index]
    return distances


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _four_sums(
    queries: np.ndarray, rows: tuple[int, ...], references: np.ndarray, column: int
) -> tuple[np.float32, ...]:
    """Four queries share each load of the reference."""
    first = second = third = fourth = np.float32(0)
    for index in range(queries.shape[1]):
        value = references[column, index]
        first += abs(queries[rows[0], index] - value)
        second += abs(queries[rows[1], index] - value)
        third += abs(queries[rows[2], index] - value)
        fourth += abs(queries[rows[3], index] - value)
    return first, second, third, fourth
