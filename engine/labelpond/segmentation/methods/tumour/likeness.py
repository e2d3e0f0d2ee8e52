"""How much more a voxel resembles this patient's lesion than their healthy tissue.

Both are described by a joint histogram of all contrasts, as in GrabCut (Rother et al., 2004).
"""

import numpy as np
from scipy import ndimage

BINS = 20
LOWEST_SCORE = -4.0
BIN_WIDTH = 0.5  # in scores near 0; bins widen with the score, as lesions vary more
SMOOTHING_BINS = 0.6
RAREST = 0.1  # as a share of an even spread: what neither histogram holds resembles neither


def likeness(scores: np.ndarray, lesion: np.ndarray, healthy_scores: np.ndarray) -> np.ndarray:
    """Return the log ratio of the two densities at each voxel, as float32.

    `scores` is contrasts by a grid, `lesion` is a mask on that grid which is not empty, and
    `healthy_scores` is contrasts by voxels.
    """
    cells, shape = _cells(scores), (BINS,) * len(scores)
    ratio = _density(cells[lesion], shape) / _density(_cells(healthy_scores), shape)
    return np.log(ratio).ravel()[cells]


def _cells(scores: np.ndarray) -> np.ndarray:
    positions = 2 * (np.arcsinh(scores / 2) - np.arcsinh(LOWEST_SCORE / 2)) / BIN_WIDTH
    return np.ravel_multi_index(positions.astype(int), (BINS,) * len(scores), mode="clip")


def _density(cells: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(np.float32)
    return ndimage.gaussian_filter(counts, SMOOTHING_BINS) / len(cells) + RAREST / counts.size
