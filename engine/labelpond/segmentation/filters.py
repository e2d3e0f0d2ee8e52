"""Filters on a voxel grid, and reading maps between their voxels. Sizes are in mm."""

from dataclasses import replace

import numpy as np
from numba import njit
from scipy import ndimage

from labelpond.segmentation.volume import Volume

COARSER = 1.4  # a voxel this many times longer than a grid's is blurred by interpolation onto it
SHARPENING = 0.18


def blur(data: np.ndarray, sigma_mm: float, spacing_mm: np.ndarray) -> np.ndarray:
    """Blur with a Gaussian, as float32, taking the volume to be zero outside.

    As matrix products, it takes the same time at any width.
    """
    data = data.astype(np.float32, copy=False)
    for step in spacing_mm:
        offsets = np.arange(len(data)) * step / sigma_mm
        kernel = np.exp(-((offsets[:, None] - offsets) ** 2) / 2)
        kernel[kernel < 1e-4] = 0  # tiny numbers would slow the product down
        # Each product moves the axis to the end, so three restore the order.
        data = np.tensordot(data, (kernel / kernel.sum(axis=0).max()).astype(np.float32), (0, 0))
    return data


class LocalMean:
    """Gaussian means that count each voxel by its weight, and are 0 far from any weight."""

    def __init__(self, weights: np.ndarray, sigma_mm: float, spacing_mm: np.ndarray) -> None:
        self.weights, self.sigma_mm, self.spacing_mm = weights, sigma_mm, spacing_mm
        self.total = blur(weights, sigma_mm, spacing_mm) + 1e-5

    def of(self, data: np.ndarray) -> np.ndarray:
        return blur(data * self.weights, self.sigma_mm, self.spacing_mm) / self.total


def sharpened(scan: Volume, shown: np.ndarray, onto: Volume) -> Volume:
    """Undo beforehand the blur of interpolating a scan onto a finer grid.

    Linear interpolation gives each neighbour an eighth of a voxel's mean, which thins out a
    bright rim. This takes it back, among the voxels `shown`. A scan as fine as the grid is kept.
    """
    facing = np.abs(np.linalg.solve(onto.affine, scan.affine)[:3, :3]).max(axis=0)
    data = scan.data
    for axis in np.flatnonzero(facing > COARSER):
        count, total = (
            ndimage.correlate1d(each, [1, 0, 1], axis, np.float32) for each in (shown, data * shown)
        )
        data = data + SHARPENING * (count * data - total) * shown
    return replace(scan, data=data)


def maximum_filter(data: np.ndarray, radius_mm: float, spacing_mm: np.ndarray) -> np.ndarray:
    """Return the maximum over a cube around each voxel."""
    return ndimage.maximum_filter(data, _cube(radius_mm, spacing_mm))


def minimum_filter(data: np.ndarray, radius_mm: float, spacing_mm: np.ndarray) -> np.ndarray:
    """Return the minimum over a cube around each voxel."""
    return ndimage.minimum_filter(data, _cube(radius_mm, spacing_mm))


def _cube(radius_mm: float, spacing_mm: np.ndarray) -> list[int]:
    return [2 * int(radius_mm / step + 0.25) + 1 for step in spacing_mm]


def reconstruction(levels: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return for each voxel the highest level at which a path joins it to a seed."""
    floor = levels.min()
    reached = np.pad(np.where(seeds, levels, floor), 1, constant_values=floor)
    reached = np.ascontiguousarray(reached)  # so that its flat view is no copy
    limit = np.pad(levels, 1, constant_values=floor)
    _sweep(reached.ravel(), limit.ravel(), reached[0].size, reached.shape[2])
    return reached[1:-1, 1:-1, 1:-1]


@njit(cache=True, nogil=True)
def _sweep(flat: np.ndarray, limit: np.ndarray, plane: int, row: int) -> None:
    """Sweep back and forth a few times, which is enough for any path that does not wind."""
    for turn in range(6):
        way = -1 if turn % 2 else 1
        for done in range(plane, len(flat)):
            i = len(flat) - 1 - done if turn % 2 else done
            best = max(flat[i], flat[i - way], flat[i - way * row], flat[i - way * plane])
            flat[i] = min(best, limit[i])


def read_at(maps: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    """Interpolate the maps linearly at `points`, and return points by maps.

    `points` has a row of voxel coordinates for each.
    """
    shape = np.array(maps[0].shape)
    points = points.clip(0, shape - 1)
    low = points.astype(np.intp).clip(0, np.maximum(shape - 2, 0))
    strides = np.array([shape[1] * shape[2], shape[2], 1]) * (shape > 1)
    first, shares = low @ strides, (points - low).astype(np.float32)
    columns = np.empty((len(maps), len(points)), np.float32)
    for column, data in zip(columns, maps, strict=True):
        _interpolate(np.asarray(data, np.float32).ravel(), first, strides, shares, column)
    return columns.T


@njit(cache=True, nogil=True)
def _interpolate(
    flat: np.ndarray, first: np.ndarray, strides: np.ndarray, shares: np.ndarray, out: np.ndarray
) -> None:
    for n in range(len(first)):
        x, y, z = shares[n, 0], shares[n, 1], shares[n, 2]
        total = 0.0
        for i in range(2):
            for j in range(2):
                at = first[n] + i * strides[0] + j * strides[1]
                weight = (x if i else 1 - x) * (y if j else 1 - y)
                total += weight * (flat[at] * (1 - z) + flat[at + strides[2]] * z)
        out[n] = total
