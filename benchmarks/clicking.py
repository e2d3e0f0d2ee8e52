"""A simulated user, who clicks the deepest point of the largest error."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import bounding_box


def dice(found: np.ndarray, true: np.ndarray) -> float:
    total = np.count_nonzero(found) + np.count_nonzero(true)
    return 2 * np.count_nonzero(found & true) / total if total else 1.0


def next_click(found: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, bool] | None:
    """The voxel, and whether it should be included. Voxels are taken to be cubes."""
    if not (found != true).any():
        return None
    box, candidates = bounding_box(found != true), []
    for include, wrong in ((True, true[box] & ~found[box]), (False, found[box] & ~true[box])):
        errors, _ = ndimage.label(wrong)
        sizes = np.bincount(errors[wrong], minlength=2)
        candidates.append((sizes.max(), include, errors == sizes.argmax()))
    _, include, error = max(candidates, key=lambda each: each[0])
    inner = bounding_box(error)
    depths = ndimage.distance_transform_edt(np.pad(error[inner], 1))
    deepest = np.array(np.unravel_index(depths.argmax(), depths.shape)) - 1
    return deepest + [a.start + b.start for a, b in zip(box, inner, strict=True)], include
