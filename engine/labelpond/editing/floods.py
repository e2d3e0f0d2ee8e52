"""Noticing that a prompt has missed a tumour, and is spreading through healthy tissue.

Such tissue looks the same for a long way, so no edge would stop it.
"""

import numpy as np
from scipy.spatial.distance import cdist

from labelpond.editing.appearance import Appearance, Box
from labelpond.editing.mask import EditedMask

FLOOD_ML, CERTAIN_FLOOD_ML = 10, 30  # past the second, the prompt's own look does not matter
ORDINARY_REGION, ORDINARY_PROMPT = 0.3, 0.6  # limits of `_ordinariness`
ALIKE_DEVIATIONS = 0.5  # the root mean square, over the contrasts, of two voxels' difference
TISSUE_SAMPLES, SPOT_SAMPLES = 1000, 100


def is_flood(
    mask: EditedMask, appearance: Appearance, points: np.ndarray, box: Box, changed: np.ndarray
) -> bool:
    """Say whether a prompt at (n, 3) voxels would add much healthy-looking tissue to a tumour.

    `mask` lies on the appearance's grid, and `changed` marks what would change within `box`.
    """
    added = changed & (mask.labels[box] == 0)
    added_ml = np.count_nonzero(added) * appearance.spacing_mm.prod() / 1000
    if not mask.is_tumour or added_ml < FLOOD_ML:
        return False
    tissue = _unlabelled_tissue(mask.labels, appearance)
    if not len(tissue):
        return False
    if added_ml < CERTAIN_FLOOD_ML and _ordinariness(appearance, points, tissue) < ORDINARY_PROMPT:
        return False
    region = np.argwhere(added) + [side.start for side in box]
    return _ordinariness(appearance, region, tissue) > ORDINARY_REGION


def _unlabelled_tissue(labels: np.ndarray, appearance: Appearance) -> np.ndarray:
    """Sample the scanned voxels that have no label, as (voxels, contrasts) intensities."""
    step = max(1, round((labels.size / (8 * TISSUE_SAMPLES)) ** (1 / 3)))
    sparse = np.s_[::step, ::step, ::step]
    unlabelled = appearance.scanned[sparse] & (labels[sparse] == 0)
    return _evenly(appearance.intensities[sparse][unlabelled], TISSUE_SAMPLES)


def _ordinariness(appearance: Appearance, points: np.ndarray, tissue: np.ndarray) -> float:
    """Return how much of the tissue looks like these voxels, relative to a typical one of its own.

    It is about 1 for grey or white matter and near 0 for what stands out, with any contrasts.
    """
    spots = np.array([_mean_around(appearance, point) for point in _evenly(points, SPOT_SAMPLES)])
    typical = np.median(_count_alike(_evenly(tissue, SPOT_SAMPLES), tissue))
    return float(np.median(_count_alike(spots, tissue)) / typical)


def _evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _mean_around(appearance: Appearance, point: np.ndarray) -> np.ndarray:
    """Average out the noise over the voxels within about a millimetre along each axis."""
    reach = np.rint(1 / appearance.spacing_mm).astype(int)
    box = tuple(map(slice, (point - reach).clip(0), point + reach + 1))
    return appearance.intensities[box].mean(axis=(0, 1, 2), dtype=np.float32)


def _count_alike(intensities: np.ndarray, tissue: np.ndarray) -> np.ndarray:
    most = ALIKE_DEVIATIONS**2 * tissue.shape[1]
    return (cdist(intensities, tissue, "sqeuclidean") <= most).sum(axis=1)
