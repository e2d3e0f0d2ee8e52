"""The parts of a tumour whose outline is known: what enhances, and the core that this encloses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.segmentation.brain import foreground
from labelpond.segmentation.enclosure import enclosure
from labelpond.segmentation.filters import LocalMean, sharpened
from labelpond.segmentation.grids import bounding_box, crop, smooth_within
from labelpond.segmentation.methods.tumour.workspace import averaged
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.levels import Levels
from labelpond.segmentation.volume import Volume

SHELL_MM = (2, 10)  # the healthy tissue that the tumour is compared with lies this far from it
HEALTHY_SPREAD = 0.07  # its median deviation, as a share of its brightness
SHADING_MM = 12
VESSEL_OR_FLUID = 0.3  # an uptake this far from 0 is not healthy tissue's
UPTAKE_CLASSES = 3
DOUBTFUL_UPTAKE = (0.15, 0.35)  # as shares of healthy tissue's brightness
# All of T1 would cancel the anatomy, but would double the noise and mark fluid that has moved.
T1_SHARE = 0.5
VESSEL_MM = 3  # vessels and dura that the outline took in lie no deeper in it than this
LEAST_ENHANCING_ML = 0.05
ENCLOSED = 0.75  # the share of directions in which a core's voxel sees enhancing tissue
LEAST_ENHANCING_SHARE = 0.025  # with less, enhancement does not show where the core is
LIQUID_BELOW = 0.6  # of healthy tissue's brightness on T1ce; oedema is never so dark
NOISE_MM, CORE_SMOOTHING_MM = 0.6, 2.0


@dataclass(frozen=True)
class Parts:
    """Masks and maps in a box around the tumour."""

    box: tuple[slice, ...]
    tumour: Volume
    shown: np.ndarray  # where there is a T1ce
    uptake: np.ndarray  # 0 at the level of the tumour's other tissue, and 1 at the enhancing level
    brightness: np.ndarray  # T1ce's, smoothed, as a share of healthy tissue's
    depth_mm: np.ndarray  # within the tumour
    enhancing: np.ndarray
    enclosure: np.ndarray  # by the enhancing tissue
    core: np.ndarray  # includes the enhancing tissue


def divide(
    whole: Volume, brain: np.ndarray, scans: Mapping[str, Volume], fitter: SflaEm, seed: int
) -> Parts:
    """Divide a tumour's boolean mask, which is not empty. `brain` is a mask on the same grid.

    `scans` must hold "t1ce", may hold "t1", and can lie on any grids.
    """
    spacing_mm = whole.spacing_mm
    box = bounding_box(whole.data, np.ceil(SHELL_MM[1] / spacing_mm).astype(int))
    tumour, brain = crop(whole, box), brain[box]
    mask, healthy = tumour.data, _shell(tumour, brain)
    after = _relative(scans["t1ce"], tumour, healthy)
    before = _relative(scans["t1"], tumour, healthy) if "t1" in scans else None
    uptake = smooth_within(_uptake(after, before, healthy), brain | mask, NOISE_MM / spacing_mm)
    # Shading varies across a large tumour, so each voxel goes by the healthy tissue nearest it.
    ordinary = healthy & (np.abs(uptake) < VESSEL_OR_FLUID)
    shading = LocalMean(ordinary, SHADING_MM, spacing_mm).of(uptake)
    uptake = (uptake - shading) / (1 + shading)
    levels = _levels(uptake[mask], DOUBTFUL_UPTAKE, UPTAKE_CLASSES, fitter, seed)
    depth_mm = ndimage.distance_transform_edt(mask, spacing_mm).astype(np.float32)
    enhancing = _without_vessels(mask & (uptake > levels.threshold), depth_mm, spacing_mm)
    enclosed = enclosure(enhancing)
    brightness = smooth_within(np.nan_to_num(after, nan=1), mask, CORE_SMOOTHING_MM / spacing_mm)
    dark_below = LIQUID_BELOW
    if enhancing.sum() < LEAST_ENHANCING_SHARE * mask.sum():
        # The core of a tumour that hardly enhances is its darker class.
        low, high = np.percentile(brightness[mask], (25, 75))
        dark_below = _levels(brightness[mask], (low, high), 2, fitter, seed).threshold
    core = mask & ((enclosed > ENCLOSED) | (brightness < dark_below))
    shown, relative = ~np.isnan(after), levels.relative(uptake)
    return Parts(box, tumour, shown, relative, brightness, depth_mm, enhancing, enclosed, core)


def _shell(tumour: Volume, brain: np.ndarray) -> np.ndarray:
    """Return the tissue around the tumour. Being near, it shares the tumour's bias field."""
    nearest_mm, furthest_mm = SHELL_MM[0], max(SHELL_MM[1], *tumour.spacing_mm)
    distance_mm = ndimage.distance_transform_edt(~tumour.data, tumour.spacing_mm)
    shell = brain & (distance_mm > nearest_mm) & (distance_mm <= furthest_mm)
    return shell if shell.any() else tumour.data


def _relative(scan: Volume, grid: Volume, healthy: np.ndarray) -> np.ndarray:
    """Return the scan on the grid, over its healthy median. It is NaN where nothing is shown."""
    shown = foreground(scan.data)
    data = averaged(sharpened(scan, shown, grid), shown, grid)
    values = data[healthy & ~np.isnan(data)]
    if not values.size:
        return np.full_like(data, np.nan)
    median = np.median(values)
    if np.percentile(values, 5) > 0:
        return data / median
    # Standardised scans have lost their zero, so the spread has to give the scale.
    return 1 + HEALTHY_SPREAD * (data - median) / (np.median(np.abs(values - median)) or 1)


def _uptake(after: np.ndarray, before: np.ndarray | None, healthy: np.ndarray) -> np.ndarray:
    """Return how much brighter T1ce is than healthy tissue, less what T1 accounts for."""
    if before is None or not (both := healthy & ~np.isnan(before + after)).any():
        return np.nan_to_num(after - 1)
    spread_after, spread_before = (np.median(abs(scan[both] - 1)) for scan in (after, before))
    slope = spread_after / spread_before if spread_before else 1
    return np.nan_to_num(after - 1 - T1_SHARE * slope * np.nan_to_num(before - 1))


def _levels(
    values: np.ndarray, doubtful: tuple[float, float], classes: int, fitter: SflaEm, seed: int
) -> Levels:
    if not np.ptp(values) or doubtful[0] == doubtful[1]:  # too few voxels to tell apart
        return Levels(*doubtful)
    return Levels.of(fitter.fit_mixture(values, classes, seed), doubtful)


def _without_vessels(
    bright: np.ndarray, depth_mm: np.ndarray, spacing_mm: np.ndarray
) -> np.ndarray:
    parts, count = ndimage.label(bright)
    deep = np.bincount(parts[bright & (depth_mm > VESSEL_MM)], minlength=count + 1)
    return (deep * spacing_mm.prod() / 1000 >= LEAST_ENHANCING_ML)[parts]
