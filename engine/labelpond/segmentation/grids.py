"""Moving volumes between voxel grids."""

from dataclasses import replace

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage

from labelpond.segmentation.volume import Volume

# Headers hold affines in single precision, so copies of one grid differ in the last digits.
TOLERANCE_MM = 1e-3
# What a plain image stack is taken to show, as routine head scans do.
FIELD_OF_VIEW_MM, HEAD_HEIGHT_MM, THICKEST_SLICE_MM = 240, 160, 7


def same_grid(a: Volume, b: Volume) -> bool:
    """Tell whether two volumes have one shape, and affines within `TOLERANCE_MM`."""
    return a.data.shape == b.data.shape and np.allclose(a.affine, b.affine, 0, TOLERANCE_MM)


def resample(volume: Volume, onto: Volume, *, labels: bool = False) -> Volume:
    """Return `volume` on the grid of `onto`, with 0 beyond its own field of view.

    Intensities are interpolated linearly, as float32. Labels take the nearest voxel's value.
    """
    if same_grid(volume, onto):
        return volume
    mapping = np.linalg.solve(volume.affine, onto.affine)

    def transform(data: np.ndarray, order: int, mode: str) -> np.ndarray:
        matrix = mapping[:3, :3]
        if np.array_equal(matrix, np.diag(matrix.diagonal())):
            matrix = matrix.diagonal()  # SciPy's faster path
        return ndimage.affine_transform(
            data, matrix, mapping[:3, 3], onto.data.shape, order=order, mode=mode
        )

    if labels:
        data = transform(volume.data, 0, "grid-constant")
    else:
        # Interpolating against the zeros outside would darken the outermost slices.
        data = transform(volume.data.astype(np.float32, copy=False), 1, "nearest")
        data *= transform(np.ones(volume.data.shape, np.uint8), 0, "grid-constant")
    return Volume(data, onto.affine, onto.has_spacing, onto.header)


def sample(volume: Volume, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Interpolate linearly at world points, (..., 3), and say which are in the field of view.

    Beyond it, the nearest voxel's value is given.
    """
    inverse = np.linalg.inv(volume.affine)
    voxels = inverse[:3, :3] @ points_mm.reshape(-1, 3).T + inverse[:3, 3:]
    seen = ((voxels > -0.5) & (voxels < np.array(volume.data.shape)[:, None] - 0.5)).all(axis=0)
    values = ndimage.map_coordinates(volume.data, voxels, np.float32, order=1, mode="nearest")
    return values.reshape(points_mm.shape[:-1]), seen.reshape(points_mm.shape[:-1])


def points_of(mask: Volume) -> np.ndarray:
    """Return the world coordinates of a mask's voxels, voxels by 3, in mm."""
    return apply_affine(mask.affine, np.argwhere(mask.data))


def coarsened(volume: Volume, spacing_mm: float) -> Volume:
    """Average a volume onto voxels with no side below `spacing_mm`."""
    grid = coarser_grid(volume, spacing_mm)
    return replace(grid, data=average_onto(volume, grid))


def crop(volume: Volume, box: tuple[slice, ...]) -> Volume:
    """Return the part of a volume within a box, which keeps its place in the world."""
    shift = from_matvec(np.eye(3), [side.start for side in box])
    return Volume(volume.data[box], volume.affine @ shift, volume.has_spacing)


def bounding_box(mask: np.ndarray, margin: np.ndarray | int = 0) -> tuple[slice, ...]:
    """Return the box around a mask that is not empty, widened by `margin` voxels if they fit."""
    box = []
    for axis, extra in enumerate(np.broadcast_to(margin, 3)):
        used = np.flatnonzero(mask.any(axis=tuple({0, 1, 2} - {axis})))
        box.append(slice(max(used[0] - extra, 0), min(used[-1] + 1 + extra, mask.shape[axis])))
    return tuple(box)


def coarser_grid(volume: Volume, spacing_mm: float) -> Volume:
    """Return an empty volume with the same axes and centre, and no side below `spacing_mm`."""
    step, size = np.maximum(spacing_mm / volume.spacing_mm, 1), np.array(volume.data.shape)
    shape = np.ceil(size / step - 1e-3).clip(1).astype(int)
    first = ((size - 1) - (shape - 1) * step) / 2
    affine = volume.affine @ from_matvec(np.diag(step), first)
    return Volume(np.zeros(shape, np.uint8), affine, volume.has_spacing)


def with_spacing(
    volume: Volume, pixel_mm: float | None = None, slice_mm: float | None = None
) -> Volume:
    """Give a stack of plain images this spacing, or by default that of a head scan.

    A volume that has a spacing is returned as it is.
    """
    if volume.has_spacing:
        return volume
    *sides, slices = volume.data.shape
    pixel_mm = pixel_mm or FIELD_OF_VIEW_MM / max(sides)
    slice_mm = slice_mm or min(HEAD_HEIGHT_MM / slices, THICKEST_SLICE_MM)
    stretch = np.array([pixel_mm, pixel_mm, slice_mm]) / volume.spacing_mm
    return replace(volume, affine=volume.affine @ np.diag([*stretch, 1]), has_spacing=True)


def average_onto(volume: Volume, onto: Volume) -> np.ndarray:
    """Average `volume` over each voxel of `onto`, as float32, with 0 beyond its field of view.

    Onto a coarser grid this lowers the noise, which sampling would not. Onto a finer one it is
    linear interpolation.
    """
    mapping = np.linalg.solve(volume.affine, onto.affine)
    steps = mapping.diagonal()[:3]
    if not np.allclose(mapping[:3, :3], np.diag(steps), 0, 1e-5):
        return resample(coarsened(volume, onto.spacing_mm.min()), onto).data
    data = volume.data.astype(np.float32, copy=False)
    for axis in range(3):
        centres = mapping[axis, 3] + steps[axis] * np.arange(onto.data.shape[axis])
        # Each product moves the axis to the end, so three restore the order.
        data = np.tensordot(data, _overlaps(centres, abs(steps[axis]), len(data)), (0, 1))
    return data


def _overlaps(centres: np.ndarray, width: float, length: int) -> np.ndarray:
    """Return the share that each of `length` voxels has in a window around each centre."""
    width = max(width, 1)
    shared = ((width + 1) / 2 - np.abs(centres[:, None] - np.arange(length))).clip(0, 1)
    shared[np.abs(centres - (length - 1) / 2) > length / 2 + TOLERANCE_MM] = 0
    return (shared / shared.sum(axis=1, keepdims=True).clip(1e-9)).astype(np.float32)


def within(mask: np.ndarray, distance_mm: float, spacing_mm: np.ndarray) -> np.ndarray:
    """Mark the voxels that are no further than this from the mask."""
    near = np.zeros_like(mask)
    if mask.any():
        box = bounding_box(mask, np.ceil(distance_mm / spacing_mm).astype(int))
        distances = ndimage.distance_transform_edt(~mask[box], spacing_mm)
        near[box] = distances <= distance_mm + TOLERANCE_MM
    return near


def smooth_within(data: np.ndarray, mask: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """Blur the mask's voxels alone with a Gaussian. The result is float32, and 0 outside it."""
    weight = ndimage.gaussian_filter(mask, sigma, output=np.float32, truncate=3)
    blurred = ndimage.gaussian_filter(data * mask, sigma, output=np.float32, truncate=3)
    return np.divide(blurred, weight, out=np.zeros_like(blurred), where=mask)
