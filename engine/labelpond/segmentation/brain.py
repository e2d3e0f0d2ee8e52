"""Telling the brain from the background."""

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.grids import coarser_grid, resample
from labelpond.segmentation.volume import Volume

# A stripped brain fills about half of its own bounding box, or 0.8 of a single slice's.
FULLEST_STRIPPED = 0.85
SCALP_MM = 8  # the scalp, and its bridges to the brain, are less than twice this thick


def foreground(scan: np.ndarray) -> np.ndarray:
    """The voxels that differ from the background, whatever its value: a stripped scan's brain.

    The background is the commonest value among the volume's corners. Where the corners all
    differ, as in a cropped region or noisy air, it is the darkest value.
    """
    corners = scan[np.ix_(*(sorted({0, size - 1}) for size in scan.shape))]
    values, counts = np.unique(corners, return_counts=True)
    return scan != (values[counts.argmax()] if 2 * counts.max() >= corners.size else scan.min())


def is_stripped(foreground: np.ndarray) -> bool:
    return bool(np.count_nonzero(foreground) <= FULLEST_STRIPPED * foreground.size)


def rough_brain(scan: Volume) -> np.ndarray:
    """The largest thick body of tissue in a head surrounded by air."""
    grid = coarser_grid(scan, 2)
    data = resample(scan, grid).data
    tissue = data > data.mean()
    bodies, count = ndimage.label(
        ndimage.distance_transform_edt(tissue, grid.spacing_mm) > SCALP_MM
    )
    if not count:
        raise InputError("No brain was found in the scan.")
    core = bodies == np.bincount(bodies[bodies > 0]).argmax()
    regrown = ndimage.distance_transform_edt(~core, grid.spacing_mm) <= SCALP_MM
    brain = Volume(ndimage.binary_fill_holes(regrown), grid.affine)
    return resample(brain, scan, labels=True).data
