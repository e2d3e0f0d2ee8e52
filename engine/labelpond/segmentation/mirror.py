"""Comparing a voxel with the opposite hemisphere."""

from dataclasses import dataclass

import numpy as np

from labelpond.segmentation.volume import Volume


@dataclass(frozen=True)
class Mirror:
    """Swaps left and right about the brain's middle."""

    axis: int  # the one that runs most nearly from left to right
    opposite: np.ndarray  # the index that faces each index along it

    @classmethod
    def of(cls, brain: np.ndarray, grid: Volume) -> "Mirror":
        axis = int(np.abs(grid.affine[0, :3] / grid.spacing_mm).argmax())
        steps = np.arange(brain.shape[axis])
        middle = np.average(steps, weights=brain.sum(axis=tuple({0, 1, 2} - {axis})))
        return cls(axis, round(2 * middle) - steps)

    def __call__(self, data: np.ndarray) -> np.ndarray:
        return data.take(self.opposite, self.axis, mode="clip")
