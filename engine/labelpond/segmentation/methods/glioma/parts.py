"""The parts of a tumour whose outline is known: what enhances, and the core that this encloses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.brain import foreground
from labelpond.segmentation.enclosure import enclosure
from labelpond.segmentation.grids import average_onto, smooth_within
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.levels import Levels
from labelpond.segmentation.volume import Volume

SHELL_MM = (2, 10)  # the healthy tissue that the tumour is compared with lies this far from it
UPTAKE_CLASSES = 3
DOUBTFUL_UPTAKE = (0.15, 0.35)  # as shares of healthy tissue's brightness
# All of T1 would cancel the anatomy, but would double the noise and mark fluid that has moved.
T1_SHARE = 0.5
VESSEL_MM = 3  # vessels and dura that the outline took in lie no deeper in it than this
LEAST_ENHANCING_ML = 0.05
ENCLOSED = 0.75  # the share of directions in which a core's voxel sees enhancing tissue
LEAST_ENHANCING_SHARE = 0.025  # with less, enhancement does not show where the core is
NOISE_MM, CORE_SMOOTHING_MM = 0.6, 2.0


@dataclass(frozen=True)
class Parts:
    """Masks and maps on the grid of the tumour's mask."""

    enhancing: np.ndarray
    core: np.ndarray  # includes the enhancing tissue


def divide(
    tumour: Volume, brain: np.ndarray, scans: Mapping[str, Volume], fitter: SflaEm, seed: int
) -> Parts:
    """Divide a mask that is not empty. Its grid should reach `SHELL_MM` beyond it.

    `brain` is a mask on that grid. `scans` must hold "t1ce", may hold "t1", and lie on any grids.
    """
    mask, spacing_mm = tumour.data, tumour.spacing_mm
    outside_mm = ndimage.distance_transform_edt(~mask, spacing_mm)
    shell = brain & (outside_mm > SHELL_MM[0]) & (outside_mm <= max(SHELL_MM[1], *spacing_mm))
    healthy = shell if shell.any() else brain
    after = _relative(scans["t1ce"], tumour, healthy)
    if np.isnan(after[mask]).mean() > 0.5:
        raise InputError("The t1ce scan is blank where the tumour is, or does not cover it.")
    before = _relative(scans["t1"], tumour, healthy) if "t1" in scans else None
    uptake = smooth_within(_uptake(after, before, healthy), brain, NOISE_MM / spacing_mm)
    levels = Levels.of(fitter.fit_mixture(uptake[mask], UPTAKE_CLASSES, seed), DOUBTFUL_UPTAKE)
    enhancing = _without_vessels(mask & (uptake > levels.threshold), mask, spacing_mm)
    core = mask & (enclosure(enhancing) > ENCLOSED)
    if enhancing.sum() < LEAST_ENHANCING_SHARE * mask.sum():
        core |= _darker_part(after, tumour, fitter, seed)
    return Parts(enhancing, core)


def _relative(scan: Volume, grid: Volume, healthy: np.ndarray) -> np.ndarray:
    """Return the scan on the grid, over its healthy median. It is NaN where nothing is shown."""
    shown = foreground(scan.data)
    cover = average_onto(replace(scan, data=shown), grid)
    total = average_onto(replace(scan, data=scan.data * shown), grid)
    data = np.divide(total, cover, out=np.full_like(total, np.nan), where=cover > 0.25)
    values = data[healthy & (cover > 0.25)]
    return data / np.median(values) if values.size else np.full_like(data, np.nan)


def _uptake(after: np.ndarray, before: np.ndarray | None, healthy: np.ndarray) -> np.ndarray:
    """Return how much brighter T1ce is than healthy tissue, less what T1 accounts for."""
    uptake = np.nan_to_num(after - 1)
    if before is None or not (both := healthy & ~np.isnan(before + after)).any():
        return uptake
    spread_after, spread_before = (np.median(abs(scan[both] - 1)) for scan in (after, before))
    slope = spread_after / spread_before if spread_before else 1
    return uptake - T1_SHARE * slope * np.nan_to_num(before - 1)


def _without_vessels(bright: np.ndarray, mask: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    deep = ndimage.distance_transform_edt(mask, spacing_mm) > VESSEL_MM
    parts, count = ndimage.label(bright)
    deep_ml = np.bincount(parts[bright & deep], minlength=count + 1) * spacing_mm.prod() / 1000
    return (deep_ml >= LEAST_ENHANCING_ML)[parts]


def _darker_part(t1ce: np.ndarray, tumour: Volume, fitter: SflaEm, seed: int) -> np.ndarray:
    """Return the core of a tumour that hardly enhances: it is darker than the oedema."""
    mask = tumour.data
    smooth = smooth_within(np.nan_to_num(t1ce, nan=1), mask, CORE_SMOOTHING_MM / tumour.spacing_mm)
    quartiles = np.percentile(smooth[mask], (25, 75))
    fit = fitter.fit_mixture(smooth[mask], 2, seed)
    return mask & (smooth < Levels.of(fit, tuple(quartiles)).threshold)
