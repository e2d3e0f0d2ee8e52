"""How abnormal each voxel looks. Scores are in robust deviations above healthy tissue's median."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.bias import bias_field
from labelpond.segmentation.grids import smooth_within
from labelpond.segmentation.methods.tumour.settings import TumourSettings
from labelpond.segmentation.methods.tumour.shapes import ball, cross
from labelpond.segmentation.methods.tumour.workspace import Workspace

DEVIATIONS_PER_MAD = 1.4826
CONTEXT_MM = 4.0  # wider than the cortex, so that bright healthy ribbons blur away
SATURATION = 4.0  # beyond this score, brighter is no more suspect: small glints must not win
NOISE_MM = 1.0
FLUID_BELOW = -1.0
ENHANCING = 3.0  # the uptake that healthy tissue does not reach
HEALTHY_BELOW = 1.5  # healthy tissue's context; the opposite side need count no further
# Grey and white matter differ more on T1 and T2 than on FLAIR, and could pass for a finer field.
DEGREE_BESIDES_FLAIR = 2
FLUID_PERCENTILE = 99  # of healthy tissue on T2
T2_GAIN = 2.0  # grey and white matter's difference makes T2's deviation twice as wide as FLAIR's
T2_SLACK_MM = 6.0  # by which the two sides' pools of fluid may miss each other


@dataclass(frozen=True)
class Evidence:
    space: Workspace
    healthy: np.ndarray  # the voxels that scores and bias fields are estimated from
    settings: TumourSettings
    bias_degree: int
    _others: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def main(self) -> np.ndarray:
        """The main scan's own score."""
        score = self._scored(self.space.grid.data, self.space.contrast)
        if not score.any():
            raise InputError("The scan is blank: the brain shows nothing but one intensity.")
        return score

    def other(self, contrast: str) -> np.ndarray:
        """Return another scan's score, which is 0 where that scan shows nothing."""
        if contrast not in self._others:
            self._others[contrast] = self._scored(self.space.others[contrast], contrast)
        return self._others[contrast]

    @cached_property
    def score(self) -> np.ndarray:
        """FLAIR's, and T2's as far as FLAIR agrees: what is bright on T2 alone is fluid."""
        if self.space.is_t2:
            return (T2_GAIN * self._without_fluid(self.main)).clip(max=SATURATION)
        if "t2" not in self.space.others:
            return self.main
        t2 = np.minimum(self.other("t2"), 2 * self.main.clip(0))
        shown = ~np.isnan(self.space.others["t2"])
        return self.main + self.settings.t2_weight * (t2 - self.main) * shown

    @cached_property
    def context(self) -> np.ndarray:
        """The score blurred for locating lesions, without the brain's rim."""
        bounded = self.score.clip(0, SATURATION) * self.space.deep
        return ndimage.gaussian_filter(bounded, CONTEXT_MM / self.space.spacing_mm, truncate=3)

    def suspicion(self, most: float = np.inf) -> np.ndarray:
        """Return the context, less that of the opposite side, which counts up to `most`.

        On T2, what is left of the fluid is as bright as a tumour, so the other side counts in full.
        """
        opposite = self.space.mirrored(self.context)
        if self.space.is_t2:
            opposite = ndimage.grey_dilation(opposite, footprint=ball(T2_SLACK_MM, self.space))
        else:
            opposite = self.settings.symmetry * opposite.clip(max=most)
        return (self.context - opposite) * self.space.brain

    @cached_property
    def usual(self) -> np.ndarray:
        """The part of the score that the opposite side shows to be anatomy."""
        ordinary = self.score.clip(0, T2_GAIN if self.space.is_t2 else 1)
        return self.settings.symmetry * self.space.mirrored(self._blurred(ordinary, CONTEXT_MM))

    @cached_property
    def detail(self) -> np.ndarray:
        """The score kept sharp for boundaries."""
        return self._blurred(self.score.clip(FLUID_BELOW) - self.usual, NOISE_MM)

    def profile(self) -> np.ndarray:
        """Return up to four scores by the grid, which together tell a lesion from healthy tissue.

        On T2, the detail and the brightest neighbour show what is beside fluid.
        """
        scores = [self.main - self.usual, *map(self.other, self.space.others)]
        if self.space.is_t2:
            scores += [self.detail, ndimage.maximum_filter(self.main, 3)]
        return np.stack(scores[:4])

    @cached_property
    def enhancement(self) -> np.ndarray:
        """The contrast agent's uptake: the score of T1ce less T1. It is 0 without both."""
        if not {"t1", "t1ce"} <= self.space.others.keys():
            return np.zeros_like(self.main)
        shown = ~np.isnan(self.space.others["t1"] + self.space.others["t1ce"])
        gain = np.where(shown, self.other("t1ce") - self.other("t1"), np.nan)
        uptake = _standardised(gain, self.healthy)
        return self._blurred(uptake.clip(0, 2 * ENHANCING), 1.5 * NOISE_MM)

    def _scored(self, data: np.ndarray, contrast: str) -> np.ndarray:
        degree = self.bias_degree
        if contrast in ("t2", "t1", "t1ce"):
            degree = min(degree, DEGREE_BESIDES_FLAIR)
        known = self.healthy & ~np.isnan(data)
        shading = bias_field(replace(self.space.grid, data=data), known, degree=degree)
        return _standardised(data / shading, known) * self.space.brain

    def _blurred(self, data: np.ndarray, sigma_mm: float) -> np.ndarray:
        return smooth_within(data, self.space.brain, sigma_mm / self.space.spacing_mm)

    def _without_fluid(self, t2: np.ndarray) -> np.ndarray:
        """Darken the fluid, as FLAIR would: pools are brighter than lesions, and sulci thinner."""
        tissue = t2 * (t2 <= np.percentile(t2[self.healthy], FLUID_PERCENTILE))
        return ndimage.grey_opening(tissue, footprint=cross(self.space)) * self.space.brain


def _standardised(data: np.ndarray, healthy: np.ndarray) -> np.ndarray:
    """Return 0 for NaN, and throughout if the healthy voxels give no scale."""
    values = data[healthy & ~np.isnan(data)]
    if not values.size or np.ptp(values) <= 1e-5 * np.abs(values).max():
        return np.zeros_like(data)
    median = np.median(values)
    spread = DEVIATIONS_PER_MAD * np.median(np.abs(values - median))
    scale = spread if spread > 1e-3 * values.std() else values.std()
    return np.nan_to_num((data - median) / scale)
