"""A decoded photo, and the steps that several descriptors share."""

import numpy as np
from numba import njit

LUMA = np.array([0.299, 0.587, 0.114])


class Picture:
    def __init__(self, rgb: np.ndarray) -> None:
        """`rgb` is uint8, height by width by 3, upright."""
        self.rgb = np.ascontiguousarray(rgb)
        self.height, self.width = rgb.shape[:2]
        self._cell_means: dict[tuple[int, int], np.ndarray] = {}

    def cell_means(self, rows: int, columns: int) -> np.ndarray:
        """Mean RGB of each cell of a grid, rows by columns by 3.

        An n-way split of L pixels cuts at floor(iL/n). Cells smaller than a pixel repeat it.
        """
        if (rows, columns) not in self._cell_means:
            lines = self.rgb.reshape(self.height, -1)
            self._cell_means[rows, columns] = _cell_means(lines, rows, columns)
        return self._cell_means[rows, columns]


@njit(cache=True, nogil=True)
def _span(index: int, parts: int, length: int) -> tuple[int, int]:
    start = index * length // parts
    return start, max(start + 1, (index + 1) * length // parts)


@njit(cache=True, nogil=True)
def _cell_means(lines: np.ndarray, rows: int, columns: int) -> np.ndarray:
    height, width = len(lines), lines.shape[1] // 3
    spans = [_span(column, columns, width) for column in range(columns)]
    means = np.empty((rows, columns, 3))
    band = np.empty(3 * width, np.uint32)
    for row in range(rows):
        top, bottom = _span(row, rows, height)
        # Adding whole lines first lets the compiler use vector instructions.
        band[:] = 0
        for y in range(top, bottom):
            for index in range(len(band)):
                band[index] += lines[y, index]
        for column, (left, right) in enumerate(spans):
            for channel in range(3):
                total = 0
                for x in range(left, right):
                    total += band[3 * x + channel]
                means[row, column, channel] = total / ((bottom - top) * (right - left))
    return means
