"""The neighbourhood of a prompt, sampled coarsely enough that any prompt takes similar time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from labelpond.editing.appearance import Box


@dataclass(frozen=True)
class Window:
    """Every nth voxel of a box. These samples are its cells."""

    slices: Box
    cell_mm: np.ndarray

    @classmethod
    def around(
        cls,
        points: np.ndarray,
        reach_mm: float,
        cell_mm: float,
        shape: tuple[int, ...],
        spacing_mm: np.ndarray,
    ) -> Self:
        """Cover (n, 3) voxels of a grid, and `reach_mm` around them. The first is a cell."""
        steps = np.rint(cell_mm / spacing_mm).clip(1).astype(int)
        reach = (reach_mm / spacing_mm).astype(int)
        starts = (points.min(axis=0) - reach).clip(0)
        starts += (points[0] - starts) % steps
        stops = np.minimum(points.max(axis=0) + reach + 1, shape)
        stops -= (stops - starts - 1) % steps
        return cls(tuple(map(slice, starts, stops, steps)), spacing_mm * steps)

    @property
    def box(self) -> Box:
        return tuple(slice(side.start, side.stop) for side in self.slices)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(range(side.start, side.stop, side.step)) for side in self.slices)

    def distance_to(self, points: np.ndarray) -> np.ndarray:
        """Each cell's distance in mm from the nearest of (n, 3) voxels, or infinity for none."""
        starts, steps = np.array([(side.start, side.step) for side in self.slices]).T
        cells = np.rint((points - starts) / steps).astype(int)
        cells = cells[((cells >= 0) & (cells < self.shape)).all(axis=1)]
        if len(cells) == 1:
            axes = zip(np.indices(self.shape, sparse=True), cells[0], self.cell_mm, strict=True)
            squares = [np.square((at - own) * mm, dtype=np.float32) for at, own, mm in axes]
            return np.sqrt(squares[0] + squares[1] + squares[2])
        marked = np.zeros(self.shape, bool)
        marked[tuple(cells.T)] = True
        return self.distance_from(marked)

    def distance_from(self, cells: np.ndarray) -> np.ndarray:
        """Each cell's distance in mm from the nearest true one, or infinity for none."""
        if not cells.any():
            return np.full(self.shape, np.inf, np.float32)
        return ndimage.distance_transform_edt(~cells, self.cell_mm).astype(np.float32)

    def blurred(self, values: np.ndarray, sigma_mm: float) -> np.ndarray:
        return ndimage.gaussian_filter(values, sigma_mm / self.cell_mm, truncate=2)

    def interpolated(self, values: np.ndarray) -> np.ndarray:
        """The cells' values at every voxel of `box`, interpolated linearly."""
        for axis, side in enumerate(self.slices):
            if side.step > 1:
                cell, part = np.divmod(np.arange(side.stop - side.start), side.step)
                share = (part / side.step).astype(np.float32).reshape(-1, *[1] * (2 - axis))
                following = values.take(cell + 1, axis, mode="clip")
                values = values.take(cell, axis) * (1 - share) + following * share
        return values
