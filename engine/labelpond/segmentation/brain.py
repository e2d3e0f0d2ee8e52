"""Telling the head from the background."""

import numpy as np


def foreground(scan: np.ndarray) -> np.ndarray:
    """The voxels that differ from the background, whatever its value: a stripped scan's brain.

    The background is the commonest value among the volume's corners. Where the corners all
    differ, as in a cropped region or noisy air, it is the darkest value.
    """
    corners = scan[np.ix_(*(sorted({0, size - 1}) for size in scan.shape))]
    values, counts = np.unique(corners, return_counts=True)
    return scan != (values[counts.argmax()] if 2 * counts.max() >= corners.size else scan.min())
