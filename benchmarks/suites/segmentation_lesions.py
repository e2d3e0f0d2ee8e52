"""Lesion-wise Dice and HD95 beside the procedure of BraTS 2023's published code.

The peer follows that code (rachitsaluja/BraTS-2023-Metrics) step by step, on whole grids and with
DeepMind's surface-distance, as it does. `glioma`'s masks of four BraTS patients are scored on all
three regions. The time is CPU time.
"""

import time
from collections.abc import Iterator

import numpy as np
import surface_distance
from scipy import ndimage

from benchmarks.harness import Check, real_data
from labelpond.progress import unreported
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.lesions.scores import lesion_scores
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import find_cases, load_case

CASES = 4


def published(mask: np.ndarray, reference: np.ndarray, spacing_mm: np.ndarray) -> list[float]:
    """Return Dice, HD95, and the lesions found, missed and false."""

    def dilated(voxels: np.ndarray) -> np.ndarray:
        return ndimage.binary_dilation(voxels, ndimage.generate_binary_structure(3, 2), 3)

    parts, part_count = ndimage.label(mask, np.ones((3, 3, 3)))
    groups, group_count = ndimage.label(dilated(reference), np.ones((3, 3, 3)))
    matched, dice, hd95, found = set(), [], [], 0
    for number in range(1, group_count + 1):
        lesion = reference & (groups == number)
        own = set(np.unique(parts[dilated(lesion)])) - {0}
        matched |= own
        if lesion.sum() * spacing_mm.prod() <= 50:
            continue
        guess, found = np.isin(parts, list(own)), found + bool(own)
        dice.append(2 * np.sum(guess & lesion) / (guess.sum() + lesion.sum()))
        hd95.append(374.0)
        if own:
            distances = surface_distance.compute_surface_distances(lesion, guess, spacing_mm)
            hd95[-1] = surface_distance.compute_robust_hausdorff(distances, 95)
    false = part_count - len(matched)
    scored = len(dice) + false
    means = [sum(dice) / scored, (sum(hd95) + 374 * false) / scored] if scored else [1, 0]
    return [*means, found, len(dice) - found, false]


def run() -> Iterator[Check]:
    gaps, seconds = [], np.zeros(2)
    for case in map(load_case, find_cases(real_data("brats"))[0][:CASES]):
        labels = PRESETS["glioma"].segment(prepare(case.scans), 0, unreported).labels
        for region in BRATS.regions:
            pair = region.of(labels), region.of(case.mask.data), case.mask.spacing_mm
            started = time.process_time()
            ours = list(lesion_scores(*pair).values())
            between = time.process_time()
            gaps.append(np.abs(np.subtract(ours, published(*pair))))
            seconds += between - started, time.process_time() - between
    dice, hd95, *counts = np.max(gaps, axis=0)
    yield Check("Lesion-wise Dice, largest difference", f"{dice:.6f}", "none", dice < 1e-9)
    yield Check("Lesion-wise HD95, largest difference", f"{hd95:.3f} mm", "0.1 mm", hd95 <= 0.1)
    yield Check("Lesion counts, largest difference", f"{max(counts):.0f}", "none", not any(counts))
    ours, theirs = seconds / CASES
    measured = f"{ours:.2f} s; the published procedure {theirs:.1f} s: {theirs / ours:.0f} times"
    yield Check("CPU time a case", measured, "2 times faster", theirs >= 2 * ours)
