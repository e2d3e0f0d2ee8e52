"""The `tumour` method: its settings, and its steps in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from nibabel.affines import apply_affine
from pydantic import Field, model_validator

from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.confidence import expected_dice
from labelpond.segmentation.grids import bounding_box, crop, within
from labelpond.segmentation.methods.base import Segmentation
from labelpond.segmentation.methods.in_brain import Brain, BrainMethod
from labelpond.segmentation.methods.tumour import boundary, locating
from labelpond.segmentation.methods.tumour.evidence import ENHANCING, HEALTHY_BELOW, Workspace
from labelpond.segmentation.mixture.sfla import Sfla
from labelpond.segmentation.outcome import FitReport
from labelpond.segmentation.preparation import PreparedCase, prepare
from labelpond.segmentation.volume import Volume
from labelpond.settings import override

SCORE_NAME = "abnormality score"
ROUNDS = 2  # the second fits around the first one's outline, which may have outgrown the band
NOTHING_FOUND = "No lesion was found."
NO_FLAIR = "There is no scan named FLAIR. This method expects one: tumour bright, fluid dark."


@dataclass(frozen=True)
class _Located:
    candidates: np.ndarray
    healthy: np.ndarray
    score: np.ndarray
    allowed: np.ndarray


class Tumour(BrainMethod):
    kind: ClassVar[str] = "tumour"

    # The boundary pools the classes, so near-best fits agree on it.
    sfla: Sfla = Field(
        Sfla(frogs=12, shuffles=2, learning=16, tolerance=1e-4),
        description="A short search for EM's start.",
    )
    classes: int = Field(
        4, ge=2, le=8, description="Mixture classes, for the lesion and the tissue around it."
    )
    detection_level: float = Field(
        1.2, ge=0.1, le=3.5, description="The abnormality that makes a candidate. Lower finds more."
    )
    least_diameter_mm: float = Field(10, ge=0, le=50, description="Smaller candidates are dropped.")
    band_mm: float = Field(
        10, ge=2, le=40, description="How far around the candidates the boundary is sought."
    )
    t2_weight: float = Field(0.4, ge=0, le=1, description="T2's share of the score, beside FLAIR.")
    symmetry: float = Field(
        0.7, ge=0, le=1, description="How far brightness on the opposite side counts against."
    )
    click_mm: tuple[float, ...] | None = Field(
        None, min_length=3, max_length=3, description="Outline the lesion at x,y,z (RAS) only."
    )
    box_mm: tuple[float, ...] | None = Field(
        None, min_length=6, max_length=6, description="Or within these two corners: x,y,z,x,y,z."
    )

    @model_validator(mode="after")
    def _has_one_hint_at_most(self) -> Self:
        if self.click_mm and self.box_mm:
            raise ValueError("give a click or a box, not both")
        return self

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        scans = case.scans
        contrast = self.main_contrast(scans)
        brain = self.brain_in(case, contrast)
        helping = scans.keys() & {"t2", "t1", "t1ce"} if contrast == "flair" else set()
        others = {name: self.spaced(scans[name]) for name in sorted(helping)}
        space = Workspace.of(brain.scan, brain.inside, others)
        progress(0.3)
        located = self._locate(space, self._hint(scans[contrast], brain, space))
        probability, fit = np.zeros(brain.inside.shape, np.float32), None
        if located.candidates.any():
            lesions, coarse, fit = self._outline(space, located, seed, between(progress, 0.6, 0.9))
            probability = boundary.at_full_size(lesions, coarse, brain.scan) * brain.inside
        mask = probability > 0.5
        notes = {NO_FLAIR: contrast != "flair", NOTHING_FOUND: not mask.any()}
        return Segmentation(
            brain.uncropped(mask.astype(np.uint8)),
            fit,
            (*brain.notes, *(note for note, applies in notes.items() if applies)),
            brain.uncropped(probability),
            expected_dice(mask, brain.scan.spacing_mm),
        )

    def _hint(self, scan: Volume, brain: Brain, space: Workspace) -> locating.Hint | None:
        if not (numbers := self.click_mm or self.box_mm):
            return None
        respacing = brain.whole.affine @ np.linalg.inv(scan.affine)
        return locating.hint_from(apply_affine(respacing, np.reshape(numbers, (-1, 3))), space)

    def _locate(self, space: Workspace, hint: locating.Hint | None) -> _Located:
        """Twice, since a tumour skews the statistics and the bias field that it is judged by."""
        rules = self.detection_level, self.least_diameter_mm, space.spacing_mm
        # A curved field could swallow a large tumour; a tilt cannot.
        score = space.score(space.brain, min(self.bias_degree, 1), self.t2_weight)
        first = locating.find_candidates(space.suspicion(score, self.symmetry), *rules)
        if not (hint or first.any()):
            return _Located(first, space.brain, score, space.brain)
        healthy = space.healthy(within(first, self.band_mm, space.spacing_mm))
        score = space.score(healthy, self.bias_degree, self.t2_weight)
        # Now that there is a tumour, it may cross the midline and face itself.
        suspicion = space.suspicion(score, self.symmetry, HEALTHY_BELOW)
        if hint:
            candidates = locating.candidates_at(hint, suspicion, self.detection_level)
            return _Located(candidates, healthy, score, space.brain & hint.limit)
        second = locating.find_candidates(suspicion, *rules)
        return _Located(second if second.any() else first, healthy, score, space.brain)

    def _outline(
        self, space: Workspace, located: _Located, seed: int, progress: Progress
    ) -> tuple[np.ndarray, Volume, FitReport]:
        """The lesions and the probability in a box of the working grid, and the deciding fit."""
        spacing_mm = space.spacing_mm
        box = bounding_box(located.candidates, (ROUNDS * self.band_mm / spacing_mm).astype(int) + 2)
        scores = space.detail(located.score, self.symmetry)[box]
        enhancing = (space.enhancement(located.healthy)[box] > ENHANCING) & (scores > 0)
        lesions = candidates = located.candidates[box]
        for done in range(ROUNDS):
            near = within(lesions, self.band_mm, spacing_mm) & space.brain[box]
            fit = self.fit_mixture(scores[near], self.classes, seed)
            divide = boundary.Divide.of(fit)
            log_odds = divide.log_odds(scores)
            if done == ROUNDS - 1:  # earlier, vessels would draw the band after them
                log_odds[enhancing] = log_odds[enhancing].clip(boundary.SUREST / 2)
            open_to = near & located.allowed[box]
            log_odds[~open_to] = -boundary.SUREST
            probability = boundary.smoothed(log_odds, space.brain[box], spacing_mm, self.smoothing)
            probability *= open_to
            lesions = boundary.clean_up(probability > 0.5, candidates, spacing_mm)
            progress((done + 1) / ROUNDS)
            if not lesions.any():
                break
        report = fit.report(SCORE_NAME).model_copy(update={"thresholds": [divide.threshold]})
        return lesions, replace(crop(space.grid, box), data=probability), report


def outline_lesion(
    scans: Mapping[str, Volume],
    *,
    click_mm: Sequence[float] | None = None,
    box_mm: Sequence[Sequence[float]] | None = None,
    method: Tumour | None = None,
    seed: int = 0,
) -> Segmentation:
    """The lesion at a point, or within two opposite corners, on the main scan's grid.

    Points are in the main scan's world coordinates. Raises `InputError` outside the brain.
    """
    hints = {"click_mm": click_mm, "box_mm": box_mm}
    flat = {key: None if at is None else np.ravel(at).tolist() for key, at in hints.items()}
    return override(method or Tumour(), flat).segment(prepare(scans), seed, unreported)
