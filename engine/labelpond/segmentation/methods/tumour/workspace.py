"""A case on the coarse grid around the brain where tumours are sought."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.brain import fill_holes, foreground, framed
from labelpond.segmentation.grids import average_onto, bounding_box, coarser_grid, crop
from labelpond.segmentation.mirror import Mirror, sideways_axis
from labelpond.segmentation.volume import Volume

WORKING_MM = 2.0
RIM_MM = 4.0  # what is left of dura and scalp lies this near the brain's surface


@dataclass(frozen=True)
class Workspace:
    grid: Volume  # holds the main scan, and 0 outside the brain
    contrast: str  # the main scan's
    brain: np.ndarray
    depth_mm: np.ndarray  # below the brain's outer surface, or where the grid cuts it off
    others: dict[str, np.ndarray]  # by contrast; NaN where a scan shows nothing

    @classmethod
    def of(
        cls, scan: Volume, contrast: str, inside: np.ndarray, others: Mapping[str, Volume]
    ) -> "Workspace":
        """`inside` marks the brain on the main scan. The other scans may lie on any grids."""
        grid = coarser_grid(scan, WORKING_MM)
        data = averaged(scan, inside, grid)
        brain = ~np.isnan(data)
        moved = {name: averaged(one, foreground(one.data), grid) for name, one in others.items()}
        for name, values in moved.items():
            if np.isnan(values[brain]).all():
                raise InputError(
                    f"The {name} scan is blank, or does not overlap the {contrast} scan."
                )
        outside, inner = framed(~fill_holes(brain))
        # However thick it is, a slice that touches the surface belongs to the rim.
        depth_mm = ndimage.distance_transform_edt(~outside, grid.spacing_mm.clip(max=RIM_MM))[inner]
        grid = replace(grid, data=np.nan_to_num(data))
        return cls(grid, contrast, brain, depth_mm.astype(np.float32), moved)

    @property
    def spacing_mm(self) -> np.ndarray:
        return self.grid.spacing_mm

    @property
    def is_t2(self) -> bool:
        """Whether the main scan is a T2, on which fluid is bright too."""
        return self.contrast == "t2"

    @cached_property
    def deep(self) -> np.ndarray:
        """The brain without its rim."""
        return self.brain & (self.depth_mm > RIM_MM + 0.01)

    def healthy(self, suspect: np.ndarray) -> np.ndarray:
        """Return the rest of the brain, or all of a cropped one with too little left to go by."""
        rest = self.brain & ~suspect
        return self.brain if 4 * rest.sum() < self.brain.sum() else rest

    def mirrored(self, data: np.ndarray) -> np.ndarray:
        """Swap left and right. A single sagittal slice has no opposite side, and gives zeros."""
        is_sagittal = data.shape[sideways_axis(self.grid)] == 1
        return np.zeros_like(data) if is_sagittal else self.mirror(data)

    @cached_property
    def mirror(self) -> Mirror:
        return Mirror.of(self.grid, self.brain)


def averaged(scan: Volume, inside: np.ndarray, grid: Volume) -> np.ndarray:
    """Return the mean of the voxels `inside` on the grid, and NaN where they are the minority.

    The background's value therefore does not darken the brain's edge.
    """
    if not inside.any():
        return np.full(grid.data.shape, np.nan, np.float32)
    box = bounding_box(inside, 1)
    scan, inside = crop(scan, box), inside[box]
    cover = average_onto(replace(scan, data=inside), grid)
    total = average_onto(replace(scan, data=scan.data * inside), grid)
    return np.divide(total, cover, out=np.full_like(total, np.nan), where=cover > 0.501)
