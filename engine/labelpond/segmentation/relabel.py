"""Carrying a reference's labels over to a corrected outline."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import bounding_box


def divided_like(mask: np.ndarray, reference: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """A 0/1 mask, with each voxel given the label of the nearest labelled reference voxel.

    Correcting a whole tumour's outline thus keeps its core. Any other mask comes back as it is.
    """
    if mask.max() != 1 or reference.max() <= 1:
        return mask
    box = bounding_box((mask != 0) | (reference != 0))
    nearest = ndimage.distance_transform_edt(
        reference[box] == 0, spacing_mm, return_distances=False, return_indices=True
    )
    divided = np.zeros_like(reference)
    divided[box] = np.where(mask[box], reference[box][tuple(nearest)], 0)
    return divided
