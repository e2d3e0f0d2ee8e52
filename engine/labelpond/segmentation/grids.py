"""Moving volumes between voxel grids."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.volume import Volume

# Headers hold affines in single precision, so copies of one grid differ in the last digits.
TOLERANCE_MM = 1e-3


def same_grid(a: Volume, b: Volume) -> bool:
    return a.data.shape == b.data.shape and np.allclose(a.affine, b.affine, 0, TOLERANCE_MM)


def resample(volume: Volume, onto: Volume, *, labels: bool = False) -> Volume:
    """`volume` on the grid of `onto`, and 0 beyond its own field of view.

    Intensities are interpolated linearly, as float32. Labels take the nearest voxel's value.
    """
    if same_grid(volume, onto):
        return volume
    mapping = np.linalg.solve(volume.affine, onto.affine)

    def sample(data: np.ndarray, order: int, mode: str) -> np.ndarray:
        matrix = mapping[:3, :3]
        if np.array_equal(matrix, np.diag(matrix.diagonal())):
            matrix = matrix.diagonal()  # SciPy's faster path
        return ndimage.affine_transform(
            data, matrix, mapping[:3, 3], onto.data.shape, order=order, mode=mode
        )

    if labels:
        data = sample(volume.data, 0, "grid-constant")
    else:
        # Interpolating against the zeros outside would darken the outermost slices.
        data = sample(volume.data.astype(np.float32, copy=False), 1, "nearest")
        data *= sample(np.ones(volume.data.shape, np.uint8), 0, "grid-constant")
    return Volume(data, onto.affine, onto.has_spacing, onto.header)
