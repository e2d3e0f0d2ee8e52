"""From the trees' answers to a mask at the scan's own resolution."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from labelpond.segmentation.filters import LocalMean, maximum_filter
from labelpond.segmentation.grids import average_onto, same_grid
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.trained.view import WORKING_MM, WorkingCase

SMOOTHING_MM = 1.0
DETECTED = 0.2  # the second stage takes a lesion for granted, so the first must have seen it
SURE = 0.9  # from here, a closer look would change nothing

# Points on the working grid, one a row -> their probabilities, one column a class.
Judge = Callable[[np.ndarray], np.ndarray]


def outline(
    view: WorkingCase, judge: Judge, plausible: np.ndarray, located: np.ndarray, method: Trained
) -> tuple[np.ndarray, np.ndarray]:
    """The mask and its probability, on `view.searched`. `located` is the first stage's answer."""
    spacing_mm, searched = view.grid.spacing_mm, view.searched.data
    coarse = np.zeros(plausible.shape, np.float32)
    coarse[plausible] = judge(np.argwhere(plausible))[:, 0]
    smooth = LocalMean(view.cover, WORKING_MM, spacing_mm).of(coarse)
    kept = _strong_parts(np.maximum(smooth, (smooth + coarse) / 2), located, method)
    allowed = _enlarged(view, maximum_filter(kept, 2 * WORKING_MM, spacing_mm)) > 0.5
    fine = _enlarged(view, coarse)
    if not same_grid(view.grid, view.searched):
        unsure = allowed & searched & (fine > 1 - SURE) & (fine < SURE)
        fine[unsure] = judge(view.on_grid(np.argwhere(unsure)))[:, 0]
    probability = LocalMean(searched, SMOOTHING_MM, view.searched.spacing_mm).of(fine) * searched
    return (probability >= method.threshold) & allowed, probability.clip(0, 1)


def classes_within(view: WorkingCase, judge: Judge, mask: np.ndarray) -> np.ndarray:
    """The number of the likeliest class, for each voxel of the mask in order."""
    touched = average_onto(replace(view.searched, data=mask), view.grid) > 0
    coarse, enlarged = np.zeros(touched.shape, np.float32), []
    for chances in judge(np.argwhere(touched)).T:
        coarse[touched] = chances
        enlarged.append(_enlarged(view, coarse)[mask])
    fine = np.column_stack(enlarged)
    if not same_grid(view.grid, view.searched):
        unsure = fine.max(axis=1) < 0.7 * fine.sum(axis=1)
        fine[unsure] += judge(view.on_grid(np.argwhere(mask)[unsure]))
    return fine.argmax(axis=1)


def _strong_parts(probability: np.ndarray, located: np.ndarray, method: Trained) -> np.ndarray:
    parts, count = ndimage.label(probability >= method.threshold)
    strengths = np.bincount(parts.ravel(), (probability - method.threshold).clip(0).ravel())
    strengths *= np.bincount(parts[located >= DETECTED], minlength=count + 1) > 0
    return ((strengths > 0) & (strengths >= method.least_share * strengths.max()))[parts]


def _enlarged(view: WorkingCase, data: np.ndarray) -> np.ndarray:
    return np.array(average_onto(replace(view.grid, data=data), view.searched))
