"""What is kept of one segmented case, besides its mask. All of it round-trips through JSON."""

from enum import StrEnum
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

# Region, the headline one first -> key of `METRICS` -> value, or None where it is undefined.
Scores = dict[str, dict[str, float | None]]


class Flag(StrEnum):
    """A named reason to look at a case's mask. The values are stored, so they never change."""

    MOVEMENT = "movement"
    CROPPED_VIEW = "cropped view"
    DOUBTFUL_BRAIN = "doubtful brain"
    UNSTEADY_OUTLINE = "unsteady outline"
    EMPTY_MASK = "empty mask"
    UNLIKE_TRAINING = "unlike the training scans"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ClassReport(Record):
    prior: float
    mean: float
    deviation: float
    shape: float  # 2 is a Gaussian, 1 a Laplacian


class FitReport(Record):
    """The mixture that decided the mask, in the units of what it was fitted to. Darkest first."""

    contrast: str  # what was fitted: a scan's contrast, or the name of a score made from scans
    bin_centres: list[float]
    density: list[float]  # the histogram, with an area of 1
    class_densities: list[list[float]]  # one prior-weighted curve a class, at the bin centres
    classes: list[ClassReport]
    thresholds: list[float]  # between each class and the next
    sfla_trace: list[float]  # log-likelihood a voxel: the best frog's, after each shuffle
    em_trace: list[float]  # the same, at EM's start and after each iteration
    converged: bool


class Lesion(Record):
    volume_ml: float
    centre_mm: tuple[float, ...]  # in the scan's world coordinates: right, anterior, superior
    place: str  # such as "left, anterior, upper"
    longest_mm: float  # in an axial slice
    perpendicular_mm: float


class LesionChanges(Record):
    new: list[int]  # numbers, from 1, in this visit's list of lesions
    vanished: list[int]  # and in the previous visit's


class VisitChange(Record):
    """How a case differs from its patient's previous visit."""

    previous: str  # that case's name
    days: int | None  # known if both names hold dates
    from_previous: list[list[float]]  # a rigid 4 by 4 matrix, from its mask's world to this one's
    lesions: dict[str, LesionChanges]  # by region

    @property
    def transform(self) -> np.ndarray:
        return np.array(self.from_previous)


class CaseOutcome(Record):
    version: Literal[1] = 1
    case: str
    error: str = ""
    main_contrast: str = ""
    metrics: Scores = {}
    notes: list[str] = []
    fit: FitReport | None = None
    uncertainty: float | None = None  # of the voxels with a probability over 0.1, those under 0.9
    confidence: float | None = None  # the Dice to expect, judged without a reference
    flags: list[Flag] = []
    fold: int | None = None  # the one that held this case out, in a cross-validation
    brain_ml: float | None = None
    lesions: dict[str, list[Lesion]] = {}  # by region, the largest first
    change: VisitChange | None = None

    @property
    def has_volumes(self) -> bool:
        """Tell whether the case has a mask, and a spacing by which to measure it."""
        return any(self.volume_ml(region) is not None for region in self.metrics)

    @property
    def is_judged(self) -> bool:
        """Tell whether the method said how sure it is."""
        return self.confidence is not None or self.uncertainty is not None

    @property
    def trust(self) -> tuple[float, int]:
        """Return a sort key that puts the most doubtful masks first: by confidence, then flags.

        For a method that gives no confidence, the sharpness of its probabilities stands in.
        """
        confidence = self.confidence
        if confidence is None:
            is_empty = self.has_volumes and not any(map(self.volume_ml, self.metrics))
            confidence = (
                0 if is_empty or Flag.EMPTY_MASK in self.flags else 1 - (self.uncertainty or 0)
            )
        return confidence, -len(self.flags)

    def volume_ml(self, region: str) -> float | None:
        return self.metrics.get(region, {}).get("volume_ml")

    def status(self, region: str) -> str:
        """Name the case's worst fault in this region, or return an empty text."""
        scores = self.metrics.get(region, {})
        if self.error:
            return "failed"
        if scores.get("sensitivity") == 0:
            return "missed"
        return "did not converge" if self.fit and not self.fit.converged else ""
