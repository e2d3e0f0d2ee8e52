"""How abnormal each voxel looks, on a coarse grid around the brain."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.brain import foreground
from labelpond.segmentation.grids import coarser_grid, resample
from labelpond.segmentation.volume import Volume

WORKING_MM = 2.0
DEVIATIONS_PER_MAD = 1.4826
CONTEXT_MM = 4.0  # wider than the cortex, so that bright healthy ribbons blur away
SATURATION = 4.0  # beyond this score, brighter is no more suspect: small glints must not win
NOISE_MM = 1.2


@dataclass(frozen=True)
class Evidence:
    """Scores are in robust deviations above the brain's median. All arrays lie on `grid`."""

    grid: Volume
    brain: np.ndarray
    coarse: np.ndarray  # blurred, for locating lesions
    fine: np.ndarray  # sharp, for their boundaries


def gather_evidence(
    scan: Volume, inside: np.ndarray, t2: Volume | None, t2_weight: float, symmetry: float
) -> Evidence:
    """From a scan on which tumours are bright, and the voxels of it that are `inside` the brain."""
    grid = coarser_grid(scan, WORKING_MM)
    brain = _covered(Volume(inside, scan.affine), grid)
    score = _robust_scores(resample(scan, grid).data, brain)
    if t2 is not None:
        score += t2_weight * (_t2_support(t2, grid, brain, score) - score)
    context = ndimage.gaussian_filter(score.clip(0, SATURATION), CONTEXT_MM / grid.spacing_mm)
    expected = symmetry * _mirrored(context, brain, grid)
    fine = _smooth_within(score - expected, brain, NOISE_MM / grid.spacing_mm)
    return Evidence(grid, brain, (context - expected) * brain, fine)


def _covered(mask: Volume, grid: Volume) -> np.ndarray:
    """Leaves out voxels that are part background, whose value would depend on the background's."""
    return resample(mask, grid).data > 0.99


def _robust_scores(data: np.ndarray, brain: np.ndarray) -> np.ndarray:
    values = data[brain]
    if values.size == 0 or values.min() == values.max():
        raise InputError("A scan is blank, or shows nothing but one intensity where the brain is.")
    median = np.median(values)
    spread = DEVIATIONS_PER_MAD * np.median(np.abs(values - median)) or values.std()
    return np.where(brain, (data - median) / spread, 0).astype(np.float32)


def _t2_support(t2: Volume, grid: Volume, brain: np.ndarray, flair: np.ndarray) -> np.ndarray:
    """T2's score, held down where FLAIR is dark (that is fluid), and FLAIR's where T2 is absent."""
    seen = brain & _covered(Volume(foreground(t2.data), t2.affine), grid)
    if not seen.any():
        raise InputError("The T2 scan is blank, or does not overlap the FLAIR scan.")
    score = _robust_scores(resample(t2, grid).data, seen)
    return np.where(seen, np.minimum(score, 2 * flair.clip(0)), flair)


def _mirrored(data: np.ndarray, brain: np.ndarray, grid: Volume) -> np.ndarray:
    """Left and right swapped about the brain's middle; zeros for a single sagittal slice."""
    axis = int(np.abs(grid.affine[0, :3] / grid.spacing_mm).argmax())
    size = data.shape[axis]
    if size == 1:
        return np.zeros_like(data)
    middle = np.average(np.arange(size), weights=brain.sum(axis=tuple({0, 1, 2} - {axis})))
    return data.take(round(2 * middle) - np.arange(size), axis, mode="clip")


def _smooth_within(data: np.ndarray, mask: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    weight = ndimage.gaussian_filter(mask.astype(np.float32), sigma)
    blurred = ndimage.gaussian_filter(data * mask, sigma)
    return np.divide(blurred, weight, out=np.zeros_like(blurred), where=mask)
