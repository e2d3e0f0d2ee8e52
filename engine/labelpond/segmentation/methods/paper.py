"""The paper's recipe, taken literally: one mixture and one threshold for the whole image."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from labelpond.progress import Progress
from labelpond.segmentation.brain import foreground
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.sfla import Sfla
from labelpond.segmentation.preparation import PreparedCase


class Paper(Method, SflaEm):
    kind: ClassVar[str] = "paper"
    needs_preparation: ClassVar[bool] = False

    bins: int = Field(256, ge=16, le=1024, description=SflaEm.model_fields["bins"].description)
    sfla: Sfla = Field(
        Sfla(frogs=30, memeplexes=5, leaps=5, shuffles=12, learning=0, scouts=0),
        description="The search for EM's start, as published.",
    )
    classes: int = Field(2, ge=2, le=8, description="Mixture classes; the brightest is the mask.")
    brain_only: bool = Field(False, description="Leave the background out of the histogram.")

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        contrast = self.main_contrast(case.scans)
        scan = case.scans[contrast].data
        inside = foreground(scan) if self.brain_only else None
        fit = self.fit_mixture(
            scan if inside is None else scan[inside], self.classes, seed, progress
        )
        mask = scan > fit.thresholds[-1]
        if inside is not None:
            mask &= inside
        return Segmentation(mask.astype(np.uint8), fit.report(contrast))
