"""What a voxel looks like beside this patient's own lesion, once that has been roughly located.

Lesions differ far more between patients than within one, so these features carry the boundary.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.segmentation.filters import LocalMean, blur, read_at, reconstruction
from labelpond.segmentation.methods.trained.appearance import Map, posteriors
from labelpond.segmentation.mixture.fitting import MixtureFit, SflaEm

PLAUSIBLE = 0.03  # where the first stage gives less, even nearby, the second does not look
BAND_MM = 12
LEAST_CONTRAST = 0.5  # deviations; keeps ratios finite where a lesion does not show


@dataclass(frozen=True)
class Context:
    plausible: np.ndarray
    maps: list[Map]
    levels: np.ndarray  # contrasts by (the surroundings' level, the lesion's contrast with it)
    fit: MixtureFit

    def features(self, appearance: np.ndarray, sharp: np.ndarray, points: np.ndarray) -> np.ndarray:
        """All that the second stage knows of some points, one a row."""
        relative = (sharp - self.levels[:, 0]) / self.levels[:, 1]
        return np.hstack(
            [appearance, sharp, relative, read_at(self.maps, points)], dtype=np.float32
        )


def context_of(
    rough: Map, scores: np.ndarray, searched: np.ndarray, spacing_mm: np.ndarray, seed: int
) -> Context:
    """`rough` is the probability of the lesion, as far as it is known."""
    smooth = blur(rough, 4, spacing_mm)
    core = searched & (rough >= 0.6 * rough[smooth >= 0.8 * smooth[searched].max()].max())
    distance = ndimage.distance_transform_edt(~core, spacing_mm).astype(np.float32)
    band = searched & (distance <= BAND_MM)
    lesion, around = rough**2 * band + 1e-6 * core, (1 - rough) ** 4 * searched + 1e-6
    maps = [distance]  # given the probability itself, the trees would only repeat its mistakes
    levels = np.array([_levels(score[band], lesion[band], around[band]) for score in scores])
    near = LocalMean(searched, 2, spacing_mm)
    local = [LocalMean(weights, 8, spacing_mm) for weights in (around, lesion)]
    for score, (level, contrast) in zip(scores, levels.tolist(), strict=True):
        maps += _comparisons((score - level) / contrast, near, *local)
    likeness = _likeness(scores, band, lesion, around)
    fit = SflaEm().fit_mixture(scores[0][band], 2, seed)
    main = (scores[0] - float(levels[0, 0])) / float(levels[0, 1])
    seeds = core & (smooth >= 0.7 * smooth[core].max())
    maps += [
        likeness,
        near.of(likeness),
        reconstruction(near.of(likeness), seeds),
        reconstruction(main, seeds),
    ]
    maps += [posteriors(fit, scores[0])[1]]
    return Context(searched & (band | (smooth > PLAUSIBLE)), maps, levels, fit)


def _levels(values: np.ndarray, lesion: np.ndarray, around: np.ndarray) -> tuple[float, float]:
    level, peak = (
        np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
        for weights in (around, lesion)
    )
    return level, np.copysign(max(abs(peak - level), LEAST_CONTRAST), peak - level)


def _comparisons(
    relative: Map, near: LocalMean, around: LocalMean, lesion: LocalMean
) -> Iterator[Map]:
    yield near.of(relative)
    low, high = around.of(relative), lesion.of(relative)
    yield from (relative - low, relative - high, (relative - low) / (high - low).clip(0.3))


def _likeness(scores: np.ndarray, band: np.ndarray, lesion: Map, around: Map) -> Map:
    """The log ratio of two Gaussians over all contrasts: the lesion's and its surroundings'."""
    voxels, ratio = scores.reshape(len(scores), -1), np.zeros(1, np.float32)
    for sign, weights in ((1, lesion[band]), (-1, around[band])):
        centre = np.average(scores[:, band], axis=1, weights=weights)
        spread = np.cov(scores[:, band], aweights=weights, ddof=0) + 0.1 * np.eye(len(scores))
        whiten = np.linalg.inv(np.linalg.cholesky(spread)).astype(np.float32)
        distances = ((whiten @ (voxels - centre[:, None])) ** 2).sum(axis=0)
        ratio = ratio + sign * (np.log(whiten.diagonal()).sum() - distances / 2)
    return np.clip(ratio, -6, 6).reshape(band.shape)
