"""Sums of absolute differences, which no matrix product gives."""

import numpy as np
from numba import njit

LANES = 16
CACHED_VALUES = 2**16  # this many of the references' stay in the processor's cache


def padded(vectors: np.ndarray) -> np.ndarray:
    """float32 rows, with zeros added to fill the last vector register."""
    rows = np.zeros((len(vectors), -(-vectors.shape[1] // LANES) * LANES), np.float32)
    rows[:, : vectors.shape[1]] = vectors
    return rows


def manhattan(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """For all pairs of `padded` rows."""
    return np.ascontiguousarray(_block_sums(queries, references)[: len(queries), : len(references)])


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _block_sums(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Takes four queries by two references at once, so that they share their loads.

    The last rows repeat to fill a block, so that every pair is summed by the same instructions.
    """
    height, width = len(queries), len(references)
    sums = np.empty((height + -height % 4, width + width % 2), np.float32)
    batch = 2 * max(1, CACHED_VALUES // (2 * references.shape[1]))
    for start in range(0, width, batch):
        for row in range(0, height, 4):
            a, b = queries[row], queries[min(row + 1, height - 1)]
            c, d = queries[min(row + 2, height - 1)], queries[min(row + 3, height - 1)]
            for column in range(start, min(start + batch, width), 2):
                x, y = references[column], references[min(column + 1, width - 1)]
                ax = bx = cx = dx = ay = by = cy = dy = np.float32(0)
                for i in range(len(x)):
                    ax, ay = ax + abs(a[i] - x[i]), ay + abs(a[i] - y[i])
                    bx, by = bx + abs(b[i] - x[i]), by + abs(b[i] - y[i])
                    cx, cy = cx + abs(c[i] - x[i]), cy + abs(c[i] - y[i])
                    dx, dy = dx + abs(d[i] - x[i]), dy + abs(d[i] - y[i])
                sums[row, column], sums[row, column + 1] = ax, ay
                sums[row + 1, column], sums[row + 1, column + 1] = bx, by
                sums[row + 2, column], sums[row + 2, column + 1] = cx, cy
                sums[row + 3, column], sums[row + 3, column + 1] = dx, dy
    return sums
