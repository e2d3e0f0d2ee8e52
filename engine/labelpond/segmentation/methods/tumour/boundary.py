"""From candidates to lesions: what a local mixture says of each voxel, and the clean-up."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import expit

from labelpond.segmentation.brain import fill_holes
from labelpond.segmentation.grids import average_onto, bounding_box, crop
from labelpond.segmentation.methods.tumour.evidence import WORKING_MM
from labelpond.segmentation.methods.tumour.locating import touching
from labelpond.segmentation.mixture.density import DEVIATION
from labelpond.segmentation.mixture.fitting import MixtureFit
from labelpond.segmentation.mrf import smooth_posteriors
from labelpond.segmentation.volume import Volume

# A class counts as healthy up to the first mean, as lesion from the second, and in between as both.
ABNORMAL_MEANS = (0.5, 1.5)
SUREST = 4.0  # log-odds; neighbours can overrule a lone voxel, however bright


@dataclass(frozen=True)
class Divide:
    """Between the healthy and the abnormal classes of a fit."""

    threshold: float
    sharpness: float  # log-odds for each unit of score

    @classmethod
    def of(cls, fit: MixtureFit) -> "Divide":
        """Half-way between the two groups' means, where a voxel is half lesion.

        Their densities cross lower, in the blur around a bright lesion, since lesions vary more.
        """
        abnormal = np.interp(fit.means, ABNORMAL_MEANS, (0, 1))
        abnormal[[0, -1]] = 0, 1
        groups = fit.priors * np.array([1 - abnormal, abnormal])
        healthy, lesion = levels = groups @ fit.means / groups.sum(axis=1)
        variances = (fit.mixture[DEVIATION] * fit.histogram.span) ** 2
        variance = (groups * (variances + (fit.means - levels[:, None]) ** 2)).sum()
        return cls(float(healthy + lesion) / 2, float((lesion - healthy) / variance))

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        return (self.sharpness * (scores - self.threshold)).clip(-SUREST, SUREST)


def smoothed(
    log_odds: np.ndarray, brain: np.ndarray, spacing_mm: np.ndarray, strength: float
) -> np.ndarray:
    """The lesion's probability, once neighbours have had their say."""
    both = np.stack([np.zeros_like(log_odds), log_odds])
    return smooth_posteriors(both, brain, spacing_mm, strength)[1]


def clean_up(likely: np.ndarray, candidates: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """What is solidly joined to a candidate, with its holes (necrosis) filled."""
    # A thick slice is solid already.
    thin = _cross((np.array(likely.shape) > 2) & (spacing_mm < 2 * WORKING_MM))
    solid = touching(ndimage.binary_opening(likely, thin), candidates)
    lesions = fill_holes(ndimage.binary_dilation(solid, thin, mask=likely))
    # A core that opens onto the brain's surface is still enclosed in most planes.
    planes = [_cross(np.arange(3) != axis) for axis in range(3)]
    return lesions | (sum(ndimage.binary_fill_holes(lesions, plane) for plane in planes) >= 2)


def at_full_size(lesions: np.ndarray, probability: Volume, scan: Volume) -> np.ndarray:
    """The probability on the scan's grid: above a half in the cleaned lesions, and only there."""
    sure = expit(SUREST)
    filled = np.where(probability.data > 0.5, probability.data, sure)
    doubted = np.where(probability.data < 0.5, probability.data, 1 - probability.data)
    agreed = Volume(np.where(lesions, filled, doubted), probability.affine)
    return average_onto(crop(agreed, bounding_box(agreed.data > 0, 1)), scan).clip(0, 1)


def _cross(axes: np.ndarray) -> np.ndarray:
    """A voxel and its face neighbours along the chosen axes."""
    sides = tuple(slice(None) if chosen else slice(1, 2) for chosen in axes)
    return ndimage.generate_binary_structure(3, 1)[sides]
