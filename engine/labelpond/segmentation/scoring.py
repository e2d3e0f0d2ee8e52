"""Scoring a case's mask, region by region."""

from collections.abc import Sequence

import numpy as np

from labelpond.segmentation.brain import foreground
from labelpond.segmentation.grids import resample
from labelpond.segmentation.metrics import missed, overlap, volume_ml
from labelpond.segmentation.outcome import Scores
from labelpond.segmentation.regions import Region
from labelpond.segmentation.volume import Volume


def score(
    labels: np.ndarray, scan: Volume, reference: Volume | None, regions: Sequence[Region]
) -> Scores:
    """The metrics of `labels`, which lie on the grid of `scan`. Without a reference, volumes."""
    if reference is None:
        return {part.name: {"volume_ml": _ml(part.found_in(labels), scan)} for part in regions}
    truth, brain = resample(reference, scan, labels=True).data, foreground(scan.data)
    scores = {}
    for region in regions:
        found, true = region.found_in(labels), region.of(truth)
        volumes = {"volume_ml": _ml(found, scan), "reference_ml": _ml(true, scan)}
        scores[region.name] = overlap(found, true, brain) | volumes
    return scores


def score_miss(reference: Volume, regions: Sequence[Region]) -> Scores:
    return {
        region.name: missed()
        | {"volume_ml": None, "reference_ml": _ml(region.of(reference.data), reference)}
        for region in regions
    }


def _ml(mask: np.ndarray, grid: Volume) -> float | None:
    voxel_ml = abs(float(np.linalg.det(grid.affine[:3, :3]))) / 1000
    return volume_ml(mask, voxel_ml if grid.has_spacing else None)
