"""The `tumour` method: its steps in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from nibabel.affines import apply_affine

from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond.segmentation.confidence import Assessment, assess
from labelpond.segmentation.methods.base import Segmentation
from labelpond.segmentation.methods.in_brain import Brain
from labelpond.segmentation.methods.tumour.boundary import Outline, Outliner, at_full_size
from labelpond.segmentation.methods.tumour.evidence import ENHANCING, HEALTHY_BELOW, Evidence
from labelpond.segmentation.methods.tumour.hints import Hint
from labelpond.segmentation.methods.tumour.locating import (
    Candidates,
    find_candidates,
    gather_evidence,
)
from labelpond.segmentation.methods.tumour.settings import TumourSettings
from labelpond.segmentation.methods.tumour.shapes import largest_part, voxels_in_ball
from labelpond.segmentation.methods.tumour.workspace import Workspace
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation import PreparedCase, prepare
from labelpond.segmentation.volume import Volume
from labelpond.settings import override

SCORE_NAME = "abnormality score"
HELPING = ("t2", "t1", "t1ce")
ENHANCING_SHARE = 0.1  # of a small lesion; less could be a vessel beside it
NOTABLE_SHARE = 0.05  # of the mask; a larger blob that was dropped is reported
FALSE_AT_ONE = 0.2  # the share of a mask that is healthy, if its suspicion is one deviation

NOTHING_FOUND = "No lesion was found. A small or faint one can be missed, so look at the scan."
ONLY_PLAQUES = (
    "This brain is not clear: it has bright lesions under {:g} mm, the largest of {}. They could "
    "be plaques or a small tumour, and none is marked. Set plaque_mm to 0 to mark them."
)
LEFT_OUT = "A faint region of {} was taken for healthy tissue, but could be a lesion."
T2_ONLY = "There is no FLAIR scan. On T2 a tumour is harder to tell from fluid."
TAKEN_FOR_FLAIR = "No scan is named FLAIR, so “{}” is taken for one: tumour bright, fluid dark."
NEEDS_FLAIR_OR_T2 = (
    "A whole tumour does not show on {}. Add a FLAIR or a T2 scan, or train a model on your masks."
)


class Tumour(TumourSettings):
    kind: ClassVar[str] = "tumour"

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        if self.main_contrast(case.scans) in ("t1", "t1ce"):
            raise InputError(NEEDS_FLAIR_OR_T2.format(" or ".join(sorted(case.scans))))
        return self.bright_lesions(case, seed, progress)

    def bright_lesions(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        """Outline what is too bright on the main scan, whichever contrast that is."""
        contrast = self.main_contrast(case.scans)
        brain = self.brain_in(case, contrast)
        helping = [name for name in HELPING if name in case.scans and name != contrast]
        others = {name: self.spaced(case.scans[name]) for name in helping}
        space = Workspace.of(brain.scan, contrast, brain.inside, others)
        # Plain images were given a spacing, but users point at them in pixels.
        to_scan = case.scans[contrast].affine @ np.linalg.inv(brain.whole.affine)
        hint = self._hint(space, to_scan)
        progress(0.2)
        evidence = gather_evidence(space, self)
        if hint:
            suspicion = evidence.suspicion(HEALTHY_BELOW)
            candidates = Candidates.of(hint.candidates(suspicion, self.detection_level))
        else:
            candidates = find_candidates(evidence)
        notes = list(brain.notes)
        if contrast != "flair":
            notes.append(T2_ONLY if contrast == "t2" else TAKEN_FOR_FLAIR.format(contrast))
        if not candidates.kept.any():
            doubts = _doubts(candidates, candidates.kept, space, to_scan)
            return _empty(brain, (*notes, NOTHING_FOUND, *doubts))
        progress(0.5)
        limit = hint.limit if hint else space.brain
        outline = Outliner(evidence, candidates.kept, limit).outline(seed)
        if not outline.lesions.any():
            return _empty(brain, (*notes, NOTHING_FOUND))
        if not hint and self._could_be_plaques(outline.lesions, evidence):
            largest = _described(largest_part(outline.lesions), space, to_scan)
            return _empty(brain, (*notes, ONLY_PLAQUES.format(self.plaque_mm, largest)))
        progress(0.8)
        probability = at_full_size(outline, evidence, brain.scan, brain.inside)
        mask, fit = probability > 0.5, outline.fit.report(SCORE_NAME)
        judged = _assessed(outline, evidence)
        if doubts := _doubts(candidates, outline.lesions, space, to_scan):
            notes += doubts
            judged = replace(judged, flags=(Flag.UNSTEADY_OUTLINE,))
        return Segmentation(
            brain.uncropped(mask.astype(np.uint8)),
            fit.model_copy(update={"thresholds": [outline.levels.threshold]}),
            tuple(notes),
            brain.uncropped(probability),
            judged.confidence if mask.any() else 0,
            judged.flags,
        )

    def _hint(self, space: Workspace, to_scan: np.ndarray) -> Hint | None:
        if not (numbers := self.click_mm or self.box_mm):
            return None
        return Hint.of(apply_affine(np.linalg.inv(to_scan), np.reshape(numbers, (-1, 3))), space)

    def _could_be_plaques(self, lesions: np.ndarray, evidence: Evidence) -> bool:
        largest = largest_part(lesions).sum()
        enhances = np.mean(evidence.enhancement[lesions] > ENHANCING) > ENHANCING_SHARE
        return largest < voxels_in_ball(self.plaque_mm, evidence.space) and not enhances


def _assessed(outline: Outline, evidence: Evidence) -> Assessment:
    """Filled voxels have no telling probability, so the lesions' faintness stands in for it."""
    space, lesions = evidence.space, outline.lesions
    strength = max(float(np.median(evidence.suspicion(HEALTHY_BELOW)[lesions])), FALSE_AT_ONE)
    probability = replace(space.grid, data=outline.probability)
    return assess(probability, lesions, space.brain, FALSE_AT_ONE / strength)


def _doubts(
    candidates: Candidates, lesions: np.ndarray, space: Workspace, to_scan: np.ndarray
) -> list[str]:
    """Return a note on the largest blob that was left out, if it is large enough to matter."""
    blob = largest_part(candidates.doubtful & ~lesions)
    is_notable = blob.sum() > NOTABLE_SHARE * lesions.sum()
    return [LEFT_OUT.format(_described(blob, space, to_scan))] if is_notable else []


def _described(part: np.ndarray, space: Workspace, to_scan: np.ndarray) -> str:
    """Give a part's volume, and its centre in the coordinates that `click_mm` takes."""
    centre = apply_affine(to_scan @ space.grid.affine, np.argwhere(part).mean(axis=0))
    place = ",".join(str(round(each)) for each in centre)
    return f"{part.sum() * space.grid.voxel_ml:.1f} ml at {place}"


def _empty(brain: Brain, notes: tuple[str, ...]) -> Segmentation:
    nothing = np.zeros_like(brain.whole.data, np.float32)
    return Segmentation(nothing.astype(np.uint8), None, notes, nothing, confidence=0)


def outline_lesion(
    scans: Mapping[str, Volume],
    *,
    click_mm: Sequence[float] | None = None,
    box_mm: Sequence[Sequence[float]] | None = None,
    method: Tumour | None = None,
    seed: int = 0,
) -> Segmentation:
    """Outline the lesion at a point, or within two opposite corners, on the main scan's grid.

    Points are in the main scan's world coordinates. Raises `InputError` outside the brain.
    """
    hints = {"click_mm": click_mm, "box_mm": box_mm}
    flat = {key: None if at is None else np.ravel(at).tolist() for key, at in hints.items()}
    return override(method or Tumour(), flat).segment(prepare(scans), seed, unreported)
