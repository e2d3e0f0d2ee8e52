"""How abnormal each voxel looks, on a coarse grid around the brain."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.bias import bias_field
from labelpond.segmentation.brain import fill_holes, foreground, framed
from labelpond.segmentation.grids import (
    average_onto,
    bounding_box,
    coarser_grid,
    crop,
    smooth_within,
    within,
)
from labelpond.segmentation.mirror import Mirror
from labelpond.segmentation.volume import Volume

WORKING_MM = 2.0
RIM_MM = 4.0  # what is left of dura and scalp lies this near the brain's surface
DEVIATIONS_PER_MAD = 1.4826
CONTEXT_MM = 4.0  # wider than the cortex, so that bright healthy ribbons blur away
SATURATION = 4.0  # beyond this score, brighter is no more suspect: small glints must not win
NOISE_MM = 1.0
FLUID_BELOW = -1.0
ENHANCING = 3.0  # the uptake that healthy tissue does not reach
HEALTHY_BELOW = 1.5  # healthy tissue's blurred score; the opposite side counts up to this


@dataclass(frozen=True)
class Workspace:
    """A case on the working grid. Scores are in robust deviations above healthy tissue's median."""

    grid: Volume  # holds the main scan
    brain: np.ndarray
    deep: np.ndarray  # the brain without its rim
    others: dict[str, np.ndarray]  # by contrast; NaN where a scan shows nothing

    @classmethod
    def of(cls, scan: Volume, inside: np.ndarray, others: Mapping[str, Volume]) -> "Workspace":
        grid = coarser_grid(scan, WORKING_MM)
        data = _averaged(scan, inside, grid)
        brain = ~np.isnan(data)
        moved = {name: _averaged(one, foreground(one.data), grid) for name, one in others.items()}
        for name, values in moved.items():
            if np.isnan(values[brain]).all():
                raise InputError(f"The {name} scan is blank, or does not overlap the FLAIR scan.")
        deep = brain & ~_rim(brain, grid.spacing_mm)
        return cls(replace(grid, data=np.nan_to_num(data)), brain, deep, moved)

    @property
    def spacing_mm(self) -> np.ndarray:
        return self.grid.spacing_mm

    def healthy(self, suspect: np.ndarray) -> np.ndarray:
        """The rest of the brain, or all of it in a cropped region with too little left to go by."""
        rest = self.brain & ~suspect
        return self.brain if 4 * rest.sum() < self.brain.sum() else rest

    def score(self, healthy: np.ndarray, bias_degree: int, t2_weight: float) -> np.ndarray:
        """FLAIR's, and T2's as far as FLAIR agrees: what is bright on T2 alone is fluid."""
        even = self.grid.data / bias_field(self.grid, healthy, degree=bias_degree)
        score = _standardised(even, healthy)
        if np.isnan(score).any():
            raise InputError("The scan is blank: the brain shows nothing but one intensity.")
        if "t2" in self.others:
            t2 = np.minimum(_standardised(self.others["t2"], healthy), 2 * score.clip(0))
            score += t2_weight * np.nan_to_num(t2 - score)
        return score * self.brain

    def enhancement(self, healthy: np.ndarray) -> np.ndarray:
        """The contrast agent's uptake: the score of T1ce less T1. All 0 without both."""
        if not {"t1", "t1ce"} <= self.others.keys():
            return np.zeros_like(self.grid.data)
        before, after = (_standardised(self.others[name], healthy) for name in ("t1", "t1ce"))
        uptake = np.nan_to_num(_standardised(after - before, healthy))
        return smooth_within(
            uptake.clip(0, 2 * ENHANCING), self.brain, 1.5 * NOISE_MM / self.spacing_mm
        )

    def suspicion(self, score: np.ndarray, symmetry: float, most: float = np.inf) -> np.ndarray:
        """The score blurred for locating lesions, less that of the opposite side up to `most`."""
        bounded = score.clip(0, SATURATION) * self.deep
        context = ndimage.gaussian_filter(bounded, CONTEXT_MM / self.spacing_mm, truncate=3)
        return (context - symmetry * self._mirrored(context).clip(max=most)) * self.brain

    def detail(self, score: np.ndarray, symmetry: float) -> np.ndarray:
        """The score kept sharp for boundaries, less what is usual on the opposite side."""
        usual = smooth_within(score.clip(0, 1), self.brain, CONTEXT_MM / self.spacing_mm)
        excess = score.clip(FLUID_BELOW) - symmetry * self._mirrored(usual)
        return smooth_within(excess, self.brain, NOISE_MM / self.spacing_mm)

    def _mirrored(self, data: np.ndarray) -> np.ndarray:
        """Zeros for a single sagittal slice, which has no opposite side."""
        mirror = Mirror.of(self.brain, self.grid)
        return mirror(data) if len(mirror.opposite) > 1 else np.zeros_like(data)


def _rim(brain: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """All that is near the brain's outer surface, which includes where the grid cuts it off."""
    outside, inner = framed(~fill_holes(brain))
    return within(outside, RIM_MM, spacing_mm)[inner]


def _averaged(scan: Volume, inside: np.ndarray, grid: Volume) -> np.ndarray:
    """The mean of the voxels `inside`, so that the background's value does not matter."""
    if not inside.any():
        return np.full(grid.data.shape, np.nan, np.float32)
    box = bounding_box(inside, 1)
    scan, inside = crop(scan, box), inside[box]
    cover = average_onto(replace(scan, data=inside), grid)
    total = average_onto(replace(scan, data=scan.data * inside), grid)
    return np.divide(total, cover, out=np.full_like(total, np.nan), where=cover > 0.501)


def _standardised(data: np.ndarray, healthy: np.ndarray) -> np.ndarray:
    """NaN throughout if the healthy voxels give no scale."""
    values = data[healthy & ~np.isnan(data)]
    if not values.size or np.ptp(values) <= 1e-5 * np.abs(values).max():
        return np.full_like(data, np.nan)
    median = np.median(values)
    spread = DEVIATIONS_PER_MAD * np.median(np.abs(values - median))
    return (data - median) / (spread if spread > 1e-3 * values.std() else values.std())
