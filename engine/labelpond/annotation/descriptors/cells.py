"""Cutting a photo into a grid of cells."""

import numpy as np
from numba import njit


def spans(parts: int, length: int) -> np.ndarray:
    """Return each part's start and stop, cut at floor(iL/n).

    Parts smaller than a pixel repeat it.
    """
    cuts = np.arange(parts + 1) * length // parts
    return np.column_stack([cuts[:-1], np.maximum(cuts[1:], cuts[:-1] + 1)])


def cell_means(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Average uint8 channels by height by width into channels by rows by columns."""
    return _cell_means(planes, spans(rows, planes.shape[1]), spans(columns, planes.shape[2]))


@njit(cache=True, nogil=True, error_model="numpy")
def _cell_means(planes: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    means = np.empty((len(planes), len(down), len(across)))
    band = np.empty(planes.shape[2], np.uint32)
    running = np.zeros(len(band) + 1, np.int64)
    for channel in range(len(planes)):
        for row in range(len(down)):
            top, bottom = down[row, 0], down[row, 1]
            # Adding whole lines first lets the compiler use vector instructions.
            band[:] = 0
            for y in range(top, bottom):
                for x in range(len(band)):
                    band[x] += planes[channel, y, x]
            total = 0
            for x in range(len(band)):
                total += band[x]
                running[x + 1] = total
            for column in range(len(across)):
                left, right = across[column, 0], across[column, 1]
                area = (bottom - top) * (right - left)
                means[channel, row, column] = (running[right] - running[left]) / area
    return means
