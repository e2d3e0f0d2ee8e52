"""Where a lesion is, from a user's click or box."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine

from labelpond.errors import InputError
from labelpond.segmentation.grids import within
from labelpond.segmentation.methods.tumour.shapes import touching
from labelpond.segmentation.methods.tumour.workspace import Workspace

CLICK_REACH_MM = 10  # a click may land in a dark core
PEAK_SHARE = 0.6  # a faint lesion that the user points at reaches out to this share of its peak
FAINTEST = 0.3


@dataclass(frozen=True)
class Hint:
    """Two masks on the working grid."""

    target: np.ndarray  # where the user pointed
    limit: np.ndarray  # how far the lesion may reach

    @classmethod
    def of(cls, points_mm: np.ndarray, space: Workspace) -> "Hint":
        """One point is a click, and two are opposite corners of a box along the scan's axes.

        A box that is flat along an axis, as one drawn on a slice is, sets no limit along it.
        """
        voxels = apply_affine(np.linalg.inv(space.grid.affine), points_mm)
        first, last = voxels.min(axis=0), voxels.max(axis=0)
        target = _box(first, last, space.brain.shape)
        flat = last - first < 1
        limit = _box(np.where(flat, -np.inf, first), np.where(flat, np.inf, last), target.shape)
        if flat.all():
            target = within(target, CLICK_REACH_MM, space.spacing_mm)
        if not (target & space.brain).any():
            raise InputError("The click or box lies outside the brain.")
        return cls(target & space.brain, limit & space.brain)

    def candidates(self, suspicion: np.ndarray, level: float) -> np.ndarray:
        """Return the blobs that reach the target, however small, and at a lower level if faint."""
        level = np.clip(PEAK_SHARE * suspicion[self.target].max(), min(FAINTEST, level), level)
        return touching((suspicion > level) & self.limit, self.target)


def _box(first: np.ndarray, last: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the voxels that a box touches."""
    sides = zip(np.indices(shape, sparse=True), first, last, strict=True)
    x, y, z = ((at >= low - 0.5) & (at <= high + 0.5) for at, low, high in sides)
    return x & y & z
