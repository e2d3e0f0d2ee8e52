"""Laying a case's other contrasts, its brain and its other visits over the scan on display."""

from dataclasses import replace

import numpy as np
from django.http import Http404

from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.preparation import Preparation
from labelpond.segmentation.volume import Volume
from labelpond_web.results.models import CaseResult


def aligned_with(shown: str, contrast: str, scan: Volume, preparation: Preparation) -> Volume:
    """Place a scan in the world of the contrast that is `shown`, which may itself have moved."""
    if contrast == shown:
        return scan
    back = np.linalg.inv(preparation.transforms.get(shown, np.eye(4)))
    return replace(scan, affine=back @ preparation.aligned(contrast, scan).affine)


def brain_on(shown: str, grid: Volume, preparation: Preparation) -> Volume:
    if preparation.brain is None:
        raise Http404
    inside = average_onto(preparation.brain, preparation.aligned(shown, grid)) > 0.5
    return replace(grid, data=inside.view(np.uint8))


def adjacent_visits(result: CaseResult) -> list[tuple[CaseResult, np.ndarray]]:
    """Return the previous and next visits in the run, each with its matrix to this one's world."""
    visits = []
    for other in result.visits:
        since, until = result.outcome.change, other.outcome.change
        if since and since.previous == str(other):
            visits.append((other, np.array(since.from_previous)))
        elif until and until.previous == str(result):
            visits.append((other, np.linalg.inv(until.from_previous)))
    return visits
