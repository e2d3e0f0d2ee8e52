"""Colour and edge statistics of a grid's cells (Stanek, Maier and Kwasnicka, 2010)."""

from typing import Literal

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.cells import spans
from labelpond.annotation.descriptors.picture import Picture, Space

CELL_WIDTHS = {"mean": 5, "dev": 8, "dev-hes": 11}


class Grid(Descriptor):
    """For each cell, row by row: its centre's x and y, then each statistic of the three channels.

    Centres are shares of the photo's sides, and channels run from 0 to 1. The values are float16,
    because a photo has up to 4,400 of them.
    """

    kind = "grid"

    cells: int = Field(5, ge=2, le=32, description="How many cells lie along each side.")
    space: Space = Field("rgb", description="The colour space.")
    statistics: Literal["mean", "dev", "dev-hes"] = Field(
        "mean", description="The mean colour; with its deviation; or with Hessian eigenvalues too."
    )

    @property
    def cell_width(self) -> int:
        return CELL_WIDTHS[self.statistics]

    def describe(self, picture: Picture) -> np.ndarray:
        table = picture.shared(_cell_table, self.cells, self.space)
        return table[:, :, : self.cell_width].flatten()


def _cell_table(picture: Picture, cells: int, space: Space) -> np.ndarray:
    down, across = spans(cells, picture.height), spans(cells, picture.width)
    table = np.empty((cells, cells, max(CELL_WIDTHS.values())))
    centres = (np.arange(cells) + 0.5) / cells
    table[:, :, 0], table[:, :, 1] = centres, centres[:, None]
    curvatures = picture.shared(_curvatures, space)
    for channel, plane in enumerate(picture.planes(space)):
        table[:, :, 2 + channel :: 3] = _statistics(plane, curvatures[channel], down, across) / 255
    return table.astype(np.float16)


def _curvatures(picture: Picture, space: Space) -> list[np.ndarray]:
    padded = np.pad(picture.planes(space), ((0, 0), (1, 1), (1, 1)), "edge")
    return [_curvature(plane) for plane in padded]


@njit(cache=True, nogil=True)
def _curvature(padded: np.ndarray) -> np.ndarray:
    """Return the mean size of the Hessian's two eigenvalues.

    With signs, they would cancel over a cell.
    """
    sizes = np.empty((len(padded) - 2, padded.shape[1] - 2), np.float32)
    for y in range(len(sizes)):
        top, middle, bottom = padded[y], padded[y + 1], padded[y + 2]
        for x in range(sizes.shape[1]):
            beside = np.float32(middle[x]) + np.float32(middle[x + 2])
            upright = np.float32(top[x + 1]) + np.float32(bottom[x + 1])
            twist = np.float32(top[x]) + np.float32(bottom[x + 2])
            twist = (twist - np.float32(top[x + 2]) - np.float32(bottom[x])) * np.float32(0.5)
            trace = beside + upright - np.float32(4) * np.float32(middle[x + 1])
            spread = np.sqrt((beside - upright) * (beside - upright) + twist * twist)
            sizes[y, x] = max(abs(trace), spread) * np.float32(0.5)
    return sizes


@njit(cache=True, nogil=True, error_model="numpy")
def _statistics(
    plane: np.ndarray, curvature: np.ndarray, down: np.ndarray, across: np.ndarray
) -> np.ndarray:
    """Return each cell's mean, deviation and mean curvature."""
    statistics, width = np.empty((len(down), len(across), 3)), plane.shape[1]
    for row in range(len(down)):
        sums, squares = np.zeros(width, np.uint32), np.zeros(width, np.uint32)
        curvatures = np.zeros(width, np.float32)
        for y in range(down[row, 0], down[row, 1]):
            for x in range(width):
                sums[x] += plane[y, x]
                squares[x] += plane[y, x] * plane[y, x]
                curvatures[x] += curvature[y, x]
        for column in range(len(across)):
            total, square, curved = 0, 0, 0.0
            for x in range(across[column, 0], across[column, 1]):
                total, square, curved = total + sums[x], square + squares[x], curved + curvatures[x]
            area = (down[row, 1] - down[row, 0]) * (across[column, 1] - across[column, 0])
            mean = total / area
            statistics[row, column, 0] = mean
            statistics[row, column, 1] = np.sqrt(max(0.0, square / area - mean * mean))
            statistics[row, column, 2] = curved / area
    return statistics
