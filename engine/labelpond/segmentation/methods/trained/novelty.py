"""How unlike this patient's own healthy tissue a voxel is, judged on all contrasts together.

No contrast need be bright for that: a tumour's core may be ordinary on each and odd in combination.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import ndimage

from labelpond.segmentation.methods.trained.appearance import BACKGROUND_MM, Map
from labelpond.segmentation.methods.trained.filters import LocalMean, blur

LEVELS = 30  # of a score, spaced more widely away from the median
MOST_TOGETHER = 4  # contrasts in one histogram
REACH_MM = 8
SCALES_MM = (2, 5)


def novelty_maps(
    rough: Map, scores: np.ndarray, searched: np.ndarray, spacing_mm: np.ndarray
) -> Iterator[Map]:
    """`rough` is the probability of the lesion, as far as it is known."""
    closeness = blur(rough, REACH_MM, spacing_mm) + 1e-9
    suspect = (closeness / closeness.max()).clip(0, 0.3)
    healthy = np.where(suspect < 0.03, np.float32(1), np.float32(1e-4)) * searched
    shading = LocalMean(healthy, BACKGROUND_MM, spacing_mm)
    values = np.array([(score - shading.of(score.clip(-2, 2)))[searched] for score in scores])
    means = [LocalMean(searched, sigma_mm, spacing_mm) for sigma_mm in SCALES_MM]
    for measure in _measures(values[:MOST_TOGETHER], suspect[searched], healthy[searched]):
        spread = np.zeros(searched.shape, np.float32)
        spread[searched] = measure
        yield from (spread, *(mean.of(spread) for mean in means))


def _measures(values: np.ndarray, suspect: np.ndarray, healthy: np.ndarray) -> Iterator[np.ndarray]:
    levels = ((np.arcsinh(values) + 3) * LEVELS / 6).astype(np.intp).clip(0, LEVELS - 1)
    if len(levels) == MOST_TOGETHER:
        for others in pairwise(range(1, MOST_TOGETHER)):
            yield _suspect_share(levels[[0, *others]], 1, suspect, healthy)
    yield _suspect_share(levels, 2 if len(levels) == MOST_TOGETHER else 1, suspect, healthy)
    given = min(2, len(levels) - 1)  # T1, of the usual four: it tells grey matter from white
    for other in sorted(set(range(len(levels))) - {given}):
        yield _residuals(values[other], levels[given], healthy)


def _suspect_share(
    levels: np.ndarray, step: int, suspect: np.ndarray, healthy: np.ndarray
) -> np.ndarray:
    """Above a half where a combination of levels is commoner near the lesion than far from it."""
    shape = (LEVELS // step,) * len(levels)
    cells = np.ravel_multi_index(tuple(levels // step), shape)

    def density(weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(cells, weights / weights.sum(), np.prod(shape)).reshape(shape)
        return ndimage.gaussian_filter(counts, 0.8 / step).ravel()

    near, far = density(suspect), density(healthy)
    return (near / (near + far + 1e-6))[cells]


def _residuals(values: np.ndarray, given: np.ndarray, healthy: np.ndarray) -> np.ndarray:
    """How far each value is from that of healthy voxels at the same `given` level."""
    sums, counts = (
        ndimage.gaussian_filter1d(np.bincount(given, weights, LEVELS), 0.7)
        for weights in (healthy * values, healthy)
    )
    residuals = values - (sums / (counts + 3))[given]
    return residuals / (np.median(np.abs(residuals[healthy == healthy.max()])) + 1e-3)
