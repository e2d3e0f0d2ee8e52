"""Scoring a case's mask, region by region."""

from collections.abc import Sequence

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.brain import find_brain
from labelpond.segmentation.grids import resample, with_spacing
from labelpond.segmentation.metrics import lesion_counts, missed, overlap
from labelpond.segmentation.outcome import Scores
from labelpond.segmentation.regions import Region
from labelpond.segmentation.surfaces import SURFACE_TOLERANCE_MM, no_agreement, surface_agreement
from labelpond.segmentation.volume import Volume


def score(
    labels: np.ndarray,
    scan: Volume,
    reference: Volume | None,
    regions: Sequence[Region],
    tolerance_mm: float = SURFACE_TOLERANCE_MM,
) -> Scores:
    """The metrics of `labels`, which lie on the grid of `scan`. Without a reference, volumes."""
    if reference is None:
        return {part.name: {"volume_ml": _ml(part.found_in(labels), scan)} for part in regions}
    truth = resample(reference, scan, labels=True).data
    # Arrays in one memory order combine many times faster, and files hold this one.
    labels, truth, brain = map(np.asfortranarray, (labels, truth, _brain(scan)))
    scores = {}
    for region in regions:
        found, true = region.found_in(labels), region.of(truth)
        scores[region.name] = (
            overlap(found, true, brain)
            | surface_agreement(found, true, scan.spacing_mm, tolerance_mm)
            | lesion_counts(found, true, scan.spacing_mm.prod())
            | {"volume_ml": _ml(found, scan), "reference_ml": _ml(true, scan)}
        )
    return scores


def score_miss(reference: Volume, regions: Sequence[Region]) -> Scores:
    scores = {}
    for region in regions:
        true = region.of(reference.data)
        scores[region.name] = (
            missed()
            | no_agreement(true.shape, reference.spacing_mm)
            | lesion_counts(np.zeros_like(true), true, reference.spacing_mm.prod())
            | {"lesions_false": None, "volume_ml": None, "reference_ml": _ml(true, reference)}
        )
    return scores


def _brain(scan: Volume) -> np.ndarray:
    try:
        return find_brain(with_spacing(scan))
    except InputError:  # a cropped region, say: it is all tissue
        return np.ones_like(scan.data, bool)


def _ml(mask: np.ndarray, grid: Volume) -> float | None:
    voxel_ml = abs(float(np.linalg.det(grid.affine[:3, :3]))) / 1000
    return int(np.count_nonzero(mask)) * voxel_ml if grid.has_spacing else None
