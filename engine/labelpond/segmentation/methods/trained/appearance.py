"""What a voxel and its surroundings look like, before anything has been located."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from labelpond.segmentation.filters import LocalMean, maximum_filter, minimum_filter
from labelpond.segmentation.methods.trained.untrained import untrained_maps
from labelpond.segmentation.methods.trained.view import WorkingCase
from labelpond.segmentation.mirror import Mirror
from labelpond.segmentation.mixture.fitting import MixtureFit, SflaEm

SCALES_MM = (2, 4, 8)
BACKGROUND_MM = 20  # wide enough to follow the bias field rather than anatomy
TISSUE_CLASSES = 4
# The maps are those of position, then a block a contrast, whose first maps scale with its scores.
POSITION_MAPS, CONTRAST_MAPS, SCALING_MAPS = 2, 16, 14
GAIN_DEVIATION = 0.25

Map = np.ndarray


def appearance_maps(view: WorkingCase, seed: int) -> list[Map]:
    """One map on the working grid a feature."""
    spacing_mm, cover = view.grid.spacing_mm, view.cover
    means = [LocalMean(cover, sigma_mm, spacing_mm) for sigma_mm in SCALES_MM]
    mirror = Mirror.of(replace(view.grid, data=view.scores[0]), view.depth > 0)
    right, front, top = _coordinates(view, mirror)
    maps = [view.depth, np.abs(right)]
    for score in view.scores:
        ordinary = cover * (np.abs(score) < 2) * (view.depth > 0)
        maps += [score, score - LocalMean(ordinary, BACKGROUND_MM, spacing_mm).of(score)]
        maps += _surroundings(score, means, mirror, spacing_mm)
        fit = SflaEm().fit_mixture(score[view.depth > 0], TISSUE_CLASSES, seed)
        darkest, *_, brightest = posteriors(fit, score)
        maps += [means[0].of(darkest), means[0].of(brightest)]
    for one, other in pairwise(view.scores):
        maps += [one - other, means[1].of(one - other), means[1].of(np.abs(one - other))]
    return [*maps, *untrained_maps(view, seed), front, top]


def vary_gains(features: np.ndarray, contrasts: int, rng: np.random.Generator) -> np.ndarray:
    """Training rows as if each scan had more or less contrast, as other scanners' will."""
    for start in POSITION_MAPS + CONTRAST_MAPS * np.arange(contrasts):
        gains = rng.lognormal(0, GAIN_DEVIATION, (len(features), 1))
        features[:, start : start + SCALING_MAPS] *= gains
    return features


def posteriors(fit: MixtureFit, score: Map) -> np.ndarray:
    """Classes by voxels, looked up by bin."""
    histogram = fit.histogram
    table = fit.posteriors(histogram.intensity(histogram.positions)).astype(np.float32)
    bins = ((score - histogram.start) / histogram.width).astype(np.intp)
    return table.take(bins, axis=1, mode="clip")


def _surroundings(
    score: Map, means: list[LocalMean], mirror: Mirror, spacing_mm: np.ndarray
) -> Iterator[Map]:
    near, middle, far = (mean.of(score) for mean in means)
    yield from (near, middle, far)
    yield from (middle - mirror(middle), far - mirror(far))
    # Hemispheres never match exactly, so compare with the brightest voxel around the opposite one.
    yield near - mirror(maximum_filter(near, 4, spacing_mm))
    yield from (
        maximum_filter(score, 2, spacing_mm),
        lowest := minimum_filter(score, 2, spacing_mm),
    )
    yield maximum_filter(lowest, 2, spacing_mm)  # thin bright ribbons, such as cortex, vanish
    yield minimum_filter(maximum_filter(near, 6, spacing_mm), 6, spacing_mm)  # dark cores fill up
    yield from (means[0].of(np.abs(score - near)), means[1].of(np.abs(score - middle)))


def for_locating(maps: list[Map]) -> list[Map]:
    """Without the last two, from which trees would learn where the few training lesions were."""
    return maps[:-2]


def _coordinates(view: WorkingCase, mirror: Mirror) -> Iterator[Map]:
    """Sideways, forward and upward from the brain's middle, in its own deviations."""
    yield mirror.side_mm / max(mirror.side_mm[view.depth > 0].std(), 1)
    voxels = np.indices(view.depth.shape, sparse=True)
    for direction in view.grid.affine[1:3]:
        along = sum(map(np.multiply, direction, voxels), np.zeros(1)).astype(np.float32)
        inside = along[view.depth > 0]
        yield (along - inside.mean()) / max(inside.std(), 1)
