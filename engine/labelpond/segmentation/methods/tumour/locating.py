"""Where the lesions are, roughly."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.segmentation.filters import blur
from labelpond.segmentation.grids import within
from labelpond.segmentation.methods.tumour.evidence import HEALTHY_BELOW, SATURATION, Evidence
from labelpond.segmentation.methods.tumour.settings import TumourSettings
from labelpond.segmentation.methods.tumour.shapes import ball, touching, voxels_in_ball
from labelpond.segmentation.methods.tumour.workspace import Workspace

SUSPECT, SUSPECT_MM, MARGIN_MM = 1.0, 20, 8.0  # such blobs and their margins are not healthy
BILATERAL_MM = 20
T2_PEAK = 2.2  # times the detection level, which wide sulci on one side reach too
WIDE_MM = 6  # a blur that evens out sulci, but not a large and faint tumour
WIDE_LEVEL = 0.5  # times the detection level
MINOR_SHARE = 1 / 3  # of the largest blob's volume; a smaller one must be nearly as bright
NEARLY_AS_BRIGHT = 0.6
SOLID_SHARE = 0.8  # of the least diameter: the rest of a small lesion is blurred edge
SURROUNDINGS_MM, PAIRED_MM = 10, 12
# A small lesion outshines its surroundings by this score, and by this share of the tumour's.
LEAST_STEP, STEP_SHARE = 1.2, 0.4


@dataclass(frozen=True)
class Candidates:
    """Two masks on the working grid."""

    kept: np.ndarray
    doubtful: np.ndarray  # blobs that were dropped as too faint, and are worth a look

    @classmethod
    def of(cls, kept: np.ndarray) -> "Candidates":
        return cls(kept, np.zeros_like(kept))


def gather_evidence(space: Workspace, settings: TumourSettings) -> Evidence:
    """Score a case three times, since a tumour skews the statistics that it is judged by.

    The bias field starts as a tilt, which cannot swallow a tumour, and bends more as the tumour is
    set aside.
    """
    degree = settings.bias_degree
    evidence = Evidence(space, space.brain, settings, min(degree, 1))
    for next_degree in (min(degree, 2), degree):
        suspect = _blobs(evidence.suspicion(HEALTHY_BELOW) > SUSPECT, SUSPECT_MM, space)
        healthy = space.healthy(within(suspect, MARGIN_MM, space.spacing_mm))
        evidence = Evidence(space, healthy, settings, next_degree)
    return evidence


def find_candidates(evidence: Evidence) -> Candidates:
    """Return the places where lesions lie. A healthy brain has none.

    Healthy brains have small bright spots in pairs, so a tumour that faces itself across the
    midline must be larger than one on a single side.
    """
    space, least_mm = evidence.space, evidence.settings.least_diameter_mm
    level = evidence.settings.detection_level
    if space.is_t2:
        return _on_t2(evidence)
    one_sided, anywhere = (evidence.suspicion(most) > level for most in (np.inf, HEALTHY_BELOW))
    bilateral = _blobs(anywhere, max(BILATERAL_MM, least_mm), space)
    if not (_blobs(one_sided, least_mm, space) | bilateral).any():
        return Candidates.of(np.zeros_like(space.brain))
    blobs = _blobs(anywhere, least_mm, space)
    kept = _without_minor(blobs) | _nearly_as_bright(blobs, evidence.main)
    return Candidates(kept | _small_lesions(evidence, kept), blobs & ~kept)


def _on_t2(evidence: Evidence) -> Candidates:
    """Keep only strong blobs, since wide sulci on one side look like a faint tumour."""
    space, least_mm = evidence.space, evidence.settings.least_diameter_mm
    suspicion = evidence.suspicion() / evidence.settings.detection_level
    strong = touching(_blobs(suspicion > 1, least_mm, space), suspicion > T2_PEAK)
    if strong.any():
        kept = _without_minor(strong)
        return Candidates(kept, strong & ~kept)
    wide = blur(suspicion, WIDE_MM, space.spacing_mm) * space.brain
    return Candidates(strong, _blobs(wide > WIDE_LEVEL, least_mm, space))


def _blobs(mask: np.ndarray, least_diameter_mm: float, space: Workspace) -> np.ndarray:
    """Return the connected parts of a mask that are as large as a ball of this diameter."""
    blobs, _ = ndimage.label(mask)
    return mask & (np.bincount(blobs.ravel()) >= voxels_in_ball(least_diameter_mm, space))[blobs]


def _without_minor(candidates: np.ndarray) -> np.ndarray:
    blobs, _ = ndimage.label(candidates)
    sizes = np.bincount(blobs[candidates], minlength=1)
    return candidates & (sizes >= MINOR_SHARE * sizes.max())[blobs]


def _nearly_as_bright(candidates: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the blobs that are nearly as bright as the largest. Fainter ones are often cortex."""
    blobs, count = ndimage.label(candidates)
    numbers, scores = blobs[candidates] - 1, score[candidates]
    levels = np.array([np.percentile(scores[numbers == blob], 75) for blob in range(count)])
    kept = levels >= NEARLY_AS_BRIGHT * levels[np.bincount(numbers).argmax()]
    return np.append(False, kept)[blobs]


def _small_lesions(evidence: Evidence, tumour: np.ndarray) -> np.ndarray:
    """Return the centres of solid spots that stand out nearly as much as the tumour does.

    The blur that locates a tumour dilutes them, and without a tumour they would pass for plaques.
    """
    space, score = evidence.space, evidence.score
    footprint = ball(SOLID_SHARE * evidence.settings.least_diameter_mm, space)
    solid = ndimage.grey_erosion(score * space.deep, footprint=footprint)
    sigma = SURROUNDINGS_MM / space.spacing_mm
    around = ndimage.gaussian_filter(score.clip(0, SATURATION), sigma, truncate=2)
    # Pairs of spots are anatomy, such as the caps on the ventricles' horns.
    elsewhere = solid * ~within(tumour, MARGIN_MM / 2, space.spacing_mm)
    opposite = space.mirrored(ndimage.grey_dilation(elsewhere, footprint=ball(PAIRED_MM, space)))
    opposite *= np.abs(space.mirror.side_mm) > PAIRED_MM / 2  # there a spot would face itself
    least_step = max(LEAST_STEP, STEP_SHARE * np.median(score[tumour]))
    return solid - np.maximum(around, opposite) > least_step
