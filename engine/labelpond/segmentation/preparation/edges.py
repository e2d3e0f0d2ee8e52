"""Where the brain ends, judged along lines that cross a surface at right angles.

On every contrast the brain ends in a fall to dark bone or fluid, or in a rise to fat where thick
slices hide the bone. Skin and marrow end in falls too, but a valley or fat lies just within those,
and only air beyond the skin.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import sample
from labelpond.segmentation.preparation import mesh
from labelpond.segmentation.volume import Volume

WITHIN_MM = 12  # the tissue this far within an edge must look like brain
BEYOND_MM = 16  # and some scalp should lie this far beyond it
LEVEL_DEPTHS_MM = (4, 20)  # where the brain's own brightness is read
LEVEL_SIGMA_MM = 25  # it is smoothed this much, so that it follows the coils and not a lesion
# Brightness, as a share of the brain's.
FULL_FALL = 0.45
BONE, DARKEST_BRAIN = 0.3, 0.6
BRIGHTEST_BRAIN, FAT = 1.1, 1.6
DEEPEST_VALLEY = 0.4
# What is left of an edge's strength where it may be a tumour's, or may face a sinus.
UNLIKELY = 0.3


@dataclass(frozen=True)
class HeadScan:
    volume: Volume  # with air near 0
    fluid_is_bright: bool  # as on T2, where brightness does not tell fat from the brain's fluid


def edge_strength(scan: HeadScan, vertices: np.ndarray, reach_mm: int) -> np.ndarray:
    """Score each mm along the normals, from `-reach_mm` to `reach_mm`, as the brain's edge.

    The result is vertices by offsets, from 0 to 1, and 0 outside the field of view.
    """
    offsets = np.arange(-max(reach_mm + WITHIN_MM, LEVEL_DEPTHS_MM[1]), reach_mm + BEYOND_MM + 1)
    brightness, seen = profiles(scan, vertices, offsets)
    first = -reach_mm - offsets[0]

    def at(shift_mm: int, values: np.ndarray = brightness) -> np.ndarray:
        return values[first + shift_mm : first + shift_mm + 2 * reach_mm + 1]

    before, after = at(-2), np.minimum(at(2), (at(1) + at(2)) / 2)
    below_brain = _ramp(before.clip(max=1) - after, 0, FULL_FALL)
    below_itself = _ramp((before - after) / before.clip(1), 0, FULL_FALL)  # as at a bright tumour
    strength = (below_brain + below_itself) / 2

    highest, valley, lowest = np.zeros_like(before), np.zeros_like(before), before
    for depth in range(1, WITHIN_MM + 1):
        highest = np.maximum(highest, at(-depth))
        valley = np.maximum(valley, highest.clip(max=1) - at(-depth))
        lowest = np.minimum(lowest, at(-depth)) if depth > 1 else lowest
    if not scan.fluid_is_bright:
        rise = _ramp(at(4) - at(1).clip(BRIGHTEST_BRAIN), 0, FAT - BRIGHTEST_BRAIN)
        strength = np.maximum(strength, rise * (at(0) < BRIGHTEST_BRAIN) / 2)
        strength *= 1 - (1 - UNLIKELY) * _ramp(highest, FAT - 0.2, FAT + 0.3)
    strength *= np.minimum(_ramp(lowest, BONE, DARKEST_BRAIN), _ramp(valley, DEEPEST_VALLEY, 0))

    scalp = at(BEYOND_MM - 5, ndimage.maximum_filter1d(brightness * seen, 11, axis=0))
    strength *= UNLIKELY + (1 - UNLIKELY) * _ramp(scalp, 0, BONE)
    return (strength * at(-2, seen) * at(2, seen)).T


def profiles(
    scan: HeadScan, vertices: np.ndarray, offsets_mm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Read the scan along the normals, as a share of the nearby brain's brightness.

    Both that and whether each point is in view are offsets by vertices. The offsets must include
    `LEVEL_DEPTHS_MM`.
    """
    points = vertices + offsets_mm[:, None, None] * mesh.normals(vertices)
    values, seen = sample(scan.volume, points)
    deep = (offsets_mm < -LEVEL_DEPTHS_MM[0]) & (offsets_mm >= -LEVEL_DEPTHS_MM[1])
    levels, in_view = np.median(values[deep], axis=0), seen[deep].mean(axis=0) > 0.5
    usual = max(float(np.median(levels[in_view])) if in_view.any() else 0, 1e-6)
    trust = in_view * np.exp(-((2 * np.log(levels.clip(usual / 100) / usual)) ** 2))
    total, weight = mesh.smoothed(np.column_stack([levels * trust, trust]), LEVEL_SIGMA_MM).T
    return values / ((total + 1e-3 * usual) / (weight + 1e-3)).astype(np.float32), seen


def _ramp(values: np.ndarray, none: float, full: float) -> np.ndarray:
    return ((values - none) / (full - none)).clip(0, 1)
