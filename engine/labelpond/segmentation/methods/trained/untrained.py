"""What the `tumour` method makes of a case, as features.

It judges each scan by that scan's own statistics, so it errs elsewhere than trees that know only a
few patients. Where the labels are not tumours, the trees find no use for these maps.
"""

from dataclasses import replace

import numpy as np

from labelpond.progress import unreported
from labelpond.segmentation.filters import blur
from labelpond.segmentation.grids import average_onto, resample
from labelpond.segmentation.methods.trained.view import WorkingCase, depth_mm
from labelpond.segmentation.methods.tumour.evidence import HEALTHY_BELOW, Evidence
from labelpond.segmentation.methods.tumour.method import Tumour
from labelpond.segmentation.methods.tumour.workspace import Workspace

TUMOUR = Tumour(plaque_mm=0)  # plaques may be what is being learnt
SCORING = Tumour(bias_degree=2, t2_weight=0.4)  # saved models' trees know the scores so
DEEPEST_MM, FURTHEST_MM = 20, 30
LEAST_LEVEL, USUAL_LEVEL = 0.5, 3.0  # of a lesion's score


def untrained_maps(view: WorkingCase, seed: int) -> list[np.ndarray]:
    """On the working grid: the outline that it finds, then the evidence that it goes by."""
    found = TUMOUR.bright_lesions(view.case, seed, unreported).probability
    assert found is not None
    # `tumour` prefers T1ce to T1, so its answer may lie on another grid than the view's.
    scans = view.case.scans
    theirs, main = scans[TUMOUR.main_contrast(scans)], next(iter(scans.values()))
    found = resample(replace(theirs, data=found), main).data
    probability = average_onto(replace(view.searched, data=found[view.box]), view.grid)
    spacing_mm = view.grid.spacing_mm
    distance = _distance_mm(probability > 0.5, spacing_mm)
    return [probability, distance, blur(probability, 4, spacing_mm), *_evidence(view, distance)]


def _distance_mm(lesion: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """From the lesion's border; negative inside."""
    if not lesion.any():
        return np.full(lesion.shape, FURTHEST_MM, np.float32)
    return (-depth_mm(lesion, spacing_mm)).clip(-DEEPEST_MM, FURTHEST_MM)


def _evidence(view: WorkingCase, distance_mm: np.ndarray) -> list[np.ndarray]:
    space, lesion = _workspace(view), distance_mm < 0
    healthy = space.healthy(distance_mm <= SCORING.band_mm)
    evidence = Evidence(space, healthy, SCORING, SCORING.bias_degree)
    detail, suspicion = evidence.detail, evidence.suspicion(HEALTHY_BELOW)
    level = max(np.median(detail[lesion]), LEAST_LEVEL) if lesion.any() else USUAL_LEVEL
    return [evidence.score, detail, suspicion, evidence.enhancement, detail / level]


def _workspace(view: WorkingCase) -> Workspace:
    """The main scan is scored as a FLAIR whatever it is, since the trees may be after fluid."""
    brain, main = (view.cover > 0.5) & (view.depth > 0), view.intensities[0]
    _, *others = zip(view.case.scans, view.scores, strict=True)
    grid = replace(view.grid, data=(view.scores[0] * main.spread + main.median) * brain)
    return Workspace(grid, "flair", brain, view.depth, dict(others))
