"""A case as the segmentation methods receive it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from labelpond.segmentation.brain import foreground
from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.volume import Volume


@dataclass(frozen=True)
class PreparedCase:
    """A case's scans, aligned and evenly bright, with its brain and what preparation noticed.

    Each scan keeps its own voxel grid. Alignment changes only its affine, so equal world
    coordinates mean the same anatomy in every scan, and nothing is blurred by resampling.
    `PreparedCase(scans)` stands for scans that are already stripped and aligned.
    """

    scans: Mapping[str, Volume]  # by contrast
    # The share of each voxel that is brain, on a grid of its own. Stripped scans need none.
    brain: Volume | None = None
    with_skull: frozenset[str] = frozenset()  # the contrasts that show more than the brain
    movement_mm: Mapping[str, float] = field(default_factory=dict)  # what alignment corrected
    flags: tuple[Flag, ...] = ()
    notes: tuple[str, ...] = ()

    def brain_on(self, contrast: str) -> np.ndarray:
        """Return the brain as a boolean mask on the grid of this scan."""
        scan = self.scans[contrast]
        if self.brain is None:
            return foreground(scan.data)
        inside = average_onto(self.brain, scan) > 0.5
        return inside if contrast in self.with_skull else inside & foreground(scan.data)
