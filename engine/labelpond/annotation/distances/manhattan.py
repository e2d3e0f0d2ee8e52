"""Sums of absolute differences, which no matrix product gives."""

import numpy as np
from numba import njit

LANES = 16
# This many of the columns' values stay in a core's own cache, and of the rows' in the shared one.
INNER_CACHE_VALUES, OUTER_CACHE_VALUES = 2**16, 2**20


def padded(vectors: np.ndarray) -> np.ndarray:
    """Return float32 rows, with zeros added to fill the last vector register."""
    rows = np.zeros((len(vectors), -(-vectors.shape[1] // LANES) * LANES), np.float32)
    rows[:, : vectors.shape[1]] = vectors
    return rows


def manhattan(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the L1 distances between all pairs of `padded` vectors."""
    distances = np.empty((len(rows), len(columns)), np.float32)
    step = 4 * max(1, OUTER_CACHE_VALUES // (4 * rows.shape[1]))
    for top in range(0, len(rows), step):
        part = rows[top : top + step]
        distances[top : top + step] = _block_sums(part, columns)[: len(part), : len(columns)]
    return distances


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _block_sums(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Take four rows by two columns at once, so that they share their loads.

    The last ones repeat to fill a block, so that every pair is summed by the same instructions.
    """
    height, width = len(rows), len(columns)
    sums = np.empty((height + -height % 4, width + width % 2), np.float32)
    batch = 2 * max(1, INNER_CACHE_VALUES // (2 * columns.shape[1]))
    for start in range(0, width, batch):
        for row in range(0, height, 4):
            a, b = rows[row], rows[min(row + 1, height - 1)]
            c, d = rows[min(row + 2, height - 1)], rows[min(row + 3, height - 1)]
            for column in range(start, min(start + batch, width), 2):
                x, y = columns[column], columns[min(column + 1, width - 1)]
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
