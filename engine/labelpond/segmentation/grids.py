"""Moving volumes between voxel grids."""

import numpy as np
from nibabel.affines import from_matvec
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


def crop(volume: Volume, box: tuple[slice, ...]) -> Volume:
    shift = from_matvec(np.eye(3), [side.start for side in box])
    return Volume(volume.data[box], volume.affine @ shift, volume.has_spacing)


def bounding_box(mask: np.ndarray, margin: np.ndarray | int = 0) -> tuple[slice, ...]:
    """Around a mask that is not empty, widened by `margin` voxels where there is room."""
    box = []
    for axis, extra in enumerate(np.broadcast_to(margin, 3)):
        used = np.flatnonzero(mask.any(axis=tuple({0, 1, 2} - {axis})))
        box.append(slice(max(used[0] - extra, 0), min(used[-1] + 1 + extra, mask.shape[axis])))
    return tuple(box)


def coarser_grid(volume: Volume, spacing_mm: float) -> Volume:
    """An empty volume with the same axes and centre, and no voxel side below `spacing_mm`."""
    step, size = np.maximum(spacing_mm / volume.spacing_mm, 1), np.array(volume.data.shape)
    shape = np.ceil(size / step - 1e-3).clip(1).astype(int)
    first = ((size - 1) - (shape - 1) * step) / 2
    affine = volume.affine @ from_matvec(np.diag(step), first)
    return Volume(np.zeros(shape, np.uint8), affine, volume.has_spacing)
