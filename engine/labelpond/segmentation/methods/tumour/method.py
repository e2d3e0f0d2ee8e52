"""The `tumour` method: its settings, and its steps in order."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from labelpond.errors import InputError
from labelpond.progress import Progress, between
from labelpond.segmentation.brain import foreground, is_stripped, rough_brain
from labelpond.segmentation.grids import bounding_box, crop
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.methods.tumour import lesions
from labelpond.segmentation.methods.tumour.evidence import Evidence, gather_evidence
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.outcome import FitReport
from labelpond.segmentation.volume import Volume

SCORE_NAME = "abnormality score"
FLUID_BELOW = -1.0  # darker voxels would be a third class
# The threshold stays between these shares of the candidates' median score. Lower, it takes in the
# blur around a bright lesion; higher, the mixture has split the tumour itself in two.
THRESHOLD_SHARES = np.array([1 / 3, 1 / 2])

NOTHING_FOUND = "No lesion was found."
NO_FLAIR = "There is no scan named FLAIR. This method expects one: tumour bright, fluid dark."
NOT_STRIPPED = "The scan is not skull-stripped, so the brain was outlined roughly. Check the mask."


class Tumour(Method, SflaEm):
    kind: ClassVar[str] = "tumour"

    detection_level: float = Field(
        0.9, ge=0.1, le=3.5, description="The abnormality that makes a candidate. Lower finds more."
    )
    least_diameter_mm: float = Field(10, ge=0, le=50, description="Smaller candidates are dropped.")
    band_mm: float = Field(
        12, ge=2, le=40, description="How far around the candidates the boundary is sought."
    )
    t2_weight: float = Field(0.4, ge=0, le=1, description="T2's share of the score, beside FLAIR.")
    symmetry: float = Field(
        0.7, ge=0, le=1, description="How far brightness on the opposite side counts against."
    )

    def segment(self, scans: Mapping[str, Volume], seed: int, progress: Progress) -> Segmentation:
        contrast = self.main_contrast(scans)
        inside = foreground(scans[contrast].data)
        if not inside.any():
            raise InputError(f"The {contrast} scan is blank: it has one intensity only.")
        if not (stripped := is_stripped(inside)):
            inside = rough_brain(scans[contrast])
        box = bounding_box(inside)
        scan = crop(scans[contrast], box)
        t2 = scans.get("t2") if contrast == "flair" and self.t2_weight else None
        evidence = gather_evidence(scan, inside[box], t2, self.t2_weight, self.symmetry)
        mask, fit = self._outline(evidence, seed, between(progress, 0.5, 0.9))

        labels = np.zeros_like(inside, np.uint8)
        if fit and mask.any():
            labels[box] = (
                lesions.at_full_size(mask, fit.thresholds[0], evidence, scan) & inside[box]
            )
        notes = {
            NO_FLAIR: contrast != "flair",
            NOT_STRIPPED: not stripped,
            NOTHING_FOUND: not mask.any(),
        }
        return Segmentation(labels, fit, tuple(note for note, applies in notes.items() if applies))

    def _outline(
        self, evidence: Evidence, seed: int, progress: Progress
    ) -> tuple[np.ndarray, FitReport | None]:
        """The lesions on the working grid, and the fit that bounded them."""
        candidates = lesions.find_candidates(evidence, self.detection_level, self.least_diameter_mm)
        if not candidates.any():
            return candidates, None
        near = lesions.surroundings(candidates, evidence, self.band_mm)
        scores = evidence.fine[near & (evidence.fine > FLUID_BELOW)]
        fit = self.fit_mixture(scores, 2, seed, progress).report(SCORE_NAME)
        allowed = THRESHOLD_SHARES * np.median(evidence.fine[candidates])
        threshold = float(np.clip(fit.thresholds[0], *allowed))
        mask = lesions.clean_up(near & (evidence.fine > threshold), candidates, evidence.grid)
        return mask, fit.model_copy(update={"thresholds": [threshold]})
