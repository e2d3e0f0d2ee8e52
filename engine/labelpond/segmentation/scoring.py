"""Scoring a case's mask, region by region. Runs, outside masks, rescores and edits all use this."""

from typing import Self

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.brain import find_brain
from labelpond.segmentation.grids import resample, with_spacing
from labelpond.segmentation.known_schemas import OUTLINE, likeliest_schema
from labelpond.segmentation.lesions.scores import PENALTY_MM, lesion_scores
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.metrics import missed, overlap
from labelpond.segmentation.outcome import Record, Scores
from labelpond.segmentation.reading.values import values_in
from labelpond.segmentation.relation import Relation, ScoredRegion
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond.segmentation.surfaces import SURFACE_TOLERANCE_MM, no_agreement, surface_agreement
from labelpond.segmentation.volume import Volume

TISSUES = ("csf", "grey matter", "white matter")
IN_PIXELS = "The scan has no spacing, so distances are in pixels and there are no volumes."
NOT_SHOWN = "These masks cannot show {}, so that is not scored."
NOT_JUDGED = "The reference does not show {}, so only volumes are given for that."


class Scoring(Record):
    """The rules by which a run's masks are scored. A run records them."""

    masks: LabelSchema = OUTLINE
    references: LabelSchema = UNSTATED  # without labels, each reference's values decide them
    tolerance_mm: float = SURFACE_TOLERANCE_MM

    @classmethod
    def of(cls, method: Segmenter, references: LabelSchema = UNSTATED) -> Self:
        tolerance_mm = method.surface_tolerance_mm
        return cls(masks=method.label_schema, references=references, tolerance_mm=tolerance_mm)

    @property
    def shows_lesions(self) -> bool:
        """Tell whether the masks' parts are lesions, as opposed to the brain's own tissues."""
        return not any(label.meaning in TISSUES for label in self.masks.labels)

    def regions(self, reference: np.ndarray | None = None) -> list[ScoredRegion]:
        stated = self.references
        if not stated.labels:
            values = {value for region in stated.regions for value in region.labels or ()}
            values.update(() if reference is None else values_in(reference))
            labels = likeliest_schema(values, self.masks).labels
            stated = LabelSchema(labels=labels, regions=stated.regions)
        return Relation(self.masks, stated).scored_regions()


def score_case(
    labels: np.ndarray | None, scan: Volume, reference: Volume | None, scoring: Scoring
) -> tuple[Scores, list[str]]:
    """Return the metrics of `labels`, on the grid of `scan`, and notes on what they leave out.

    Without a reference there are only volumes. `labels=None` is a case that gave no mask, which
    counts as a miss; any volume on the reference's grid then serves as `scan`.
    """
    # Arrays in one memory order combine many times faster, and files hold this one.
    truth = brain = None
    if reference is not None:
        truth = np.asfortranarray(resample(reference, scan, labels=True).data)
    if labels is not None:
        labels = np.asfortranarray(labels)
    regions, spacing_mm, scores = scoring.regions(truth), scan.spacing_mm, {}
    for region in regions:
        found = None if labels is None else region.in_mask.of(labels)
        if truth is None or region.in_reference is None:
            if found is not None:
                scores[region.in_mask.name] = {"volume_ml": _ml(found, scan)}
            continue
        true = region.in_reference.of(truth)
        if found is None:
            agreement = _miss(true, spacing_mm)
        else:
            brain = np.asfortranarray(brain_or_all(scan)) if brain is None else brain
            agreement = (
                overlap(found, true, brain)
                | surface_agreement(found, true, spacing_mm, scoring.tolerance_mm)
                | {"volume_ml": _ml(found, scan)}
            )
        if scoring.shows_lesions:
            agreement |= _lesion_wise(found, true, spacing_mm)
        scores[region.in_mask.name] = agreement | {"reference_ml": _ml(true, scan)}
    return scores, _notes(regions, scan, reference, scoring)


def _miss(true: np.ndarray, spacing_mm: np.ndarray) -> dict[str, float | None]:
    return missed() | no_agreement(true.shape, spacing_mm) | {"volume_ml": None}


def _lesion_wise(
    found: np.ndarray | None, true: np.ndarray, spacing_mm: np.ndarray
) -> dict[str, float | None]:
    if found is not None:
        return lesion_scores(found, true, spacing_mm)
    failed = {"lesion_dice": 0.0, "lesion_hd95": PENALTY_MM, "lesions_false": None}
    return lesion_scores(np.zeros_like(true), true, spacing_mm) | failed


def _notes(
    regions: list[ScoredRegion], scan: Volume, reference: Volume | None, scoring: Scoring
) -> list[str]:
    notes, scored = [], {region.in_mask.name for region in regions}
    asked = () if scoring.references.labels else scoring.references.regions
    if left_out := [region.name for region in asked if region.name not in scored]:
        notes.append(NOT_SHOWN.format(" or ".join(left_out)))
    if reference is None:
        return notes
    if unjudged := [region.in_mask.name for region in regions if region.in_reference is None]:
        notes.append(NOT_JUDGED.format(" or ".join(unjudged)))
    if not scan.has_spacing:
        notes.append(IN_PIXELS)
    return notes


def brain_or_all(scan: Volume) -> np.ndarray:
    """Outline the brain roughly, in the same way whatever made the mask that is being scored."""
    try:
        return find_brain(with_spacing(scan))
    except InputError:  # a cropped region, say: it is all tissue
        return np.ones_like(scan.data, bool)


def _ml(mask: np.ndarray, grid: Volume) -> float | None:
    return int(np.count_nonzero(mask)) * grid.voxel_ml if grid.has_spacing else None
