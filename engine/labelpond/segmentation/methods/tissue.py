"""The `tissue` method: fluid, grey and white matter from T1."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from labelpond.progress import Progress, between
from labelpond.segmentation.bias import bias_field
from labelpond.segmentation.grids import smooth_within
from labelpond.segmentation.known_schemas import TISSUE
from labelpond.segmentation.methods.base import Segmentation
from labelpond.segmentation.methods.in_brain import BrainMethod
from labelpond.segmentation.mixture.fitting import ClassModel, SflaEm
from labelpond.segmentation.mrf import smooth_posteriors
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.volume import Volume

CLASSES = 3
NOISE_MM = 0.6  # a blur that quietens noise, which would shift the classes, and spares the cortex
FLATNESS_MM = 1.0
# Anatomy passes for a slightly curved bias field, and flattening that costs white matter.
LEAST_CURVE_GAIN = 0.15
NO_T1 = "There is no scan named T1. This method expects one: fluid dark, white matter bright."


class Tissue(BrainMethod):
    kind: ClassVar[str] = "tissue"
    label_schema: ClassVar[LabelSchema] = TISSUE
    preferred_contrasts: ClassVar[tuple[str, ...]] = ("t1", "t1ce")

    # Pure tissues differ from their means by the same noise. Left free, the fluid's class widens
    # to take in darker grey matter, since that is the more likely fit.
    model: ClassModel = Field("tied", description=SflaEm.model_fields["model"].description)

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        contrast = self.main_contrast(case.scans)
        brain = self.brain_in(case, contrast)
        scan = brain.scan
        pure = _pure_tissue(scan, brain.inside)
        sigma = (NOISE_MM if self.smoothing else 0) / scan.spacing_mm
        quiet = replace(scan, data=smooth_within(scan.data, brain.inside, sigma))
        # Preparation has taken a curved field out of a whole head already, and this refines it.
        least_gain = 0 if contrast in case.with_skull else LEAST_CURVE_GAIN
        even = quiet.data / bias_field(quiet, pure, CLASSES, self.bias_degree, least_gain)
        fit = self.fit_mixture(even[pure], CLASSES, seed, between(progress, 0.3, 0.5))
        beliefs = smooth_posteriors(
            fit.log_posteriors(even) + _prior_correction(fit.priors),
            brain.inside,
            scan.spacing_mm,
            self.smoothing,
            between(progress, 0.5, 1),
        )
        labels = (beliefs.argmax(axis=0) + 1).astype(np.uint8) * brain.inside
        notes = brain.notes if contrast in self.preferred_contrasts else (*brain.notes, NO_T1)
        return Segmentation(brain.uncropped(labels), fit.report(contrast), notes)


def _prior_correction(priors: np.ndarray) -> np.ndarray:
    """Return log odds that give grey and white matter equal priors, shaped as classes by voxels.

    Most voxels between the two are blends, which belong to whichever they hold more of. With the
    priors of the flat voxels, the border would move into the cortex as noise grows.
    """
    matter = priors[1:].clip(1e-6)
    return np.log([1, *(matter.mean() / matter)], dtype=np.float32).reshape(-1, 1, 1, 1)


def _pure_tissue(scan: Volume, inside: np.ndarray) -> np.ndarray:
    """Mark the flatter half of the brain.

    Voxels on an edge are blends, which would blur the classes.
    """
    smooth = smooth_within(scan.data, inside, FLATNESS_MM / scan.spacing_mm)
    steepness = np.zeros_like(smooth)
    for axis in np.flatnonzero(np.array(smooth.shape) > 1):
        steepness += np.gradient(smooth, scan.spacing_mm[axis], axis=axis) ** 2
    return inside & (steepness <= np.median(steepness[inside]))
