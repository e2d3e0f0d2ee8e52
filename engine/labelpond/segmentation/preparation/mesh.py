"""Closed surfaces of `VERTICES` points, all with the triangles of one sphere."""

from functools import cache

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage, sparse
from scipy.spatial import ConvexHull

from labelpond.segmentation.brain import fill_holes
from labelpond.segmentation.volume import Volume

VERTICES = 3000
EDGE_MM = 5  # how far apart they lie on a brain


def sphere() -> np.ndarray:
    """Return evenly spread unit vectors, vertices by 3: a Fibonacci lattice."""
    index = np.arange(VERTICES)
    height, angle = 1 - (2 * index + 1) / VERTICES, np.pi * (3 - np.sqrt(5)) * index
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])


@cache
def triangles() -> np.ndarray:
    """Return each triangle's three vertices, anticlockwise as seen from outside."""
    points = sphere()
    corners = ConvexHull(points).simplices
    inward = np.linalg.det(points[corners]) < 0
    corners[inward] = corners[inward, ::-1]
    return corners


def normals(vertices: np.ndarray) -> np.ndarray:
    """Return the outward unit normal at each vertex."""
    first, second, third = vertices[triangles().T]
    areas = np.cross(second - first, third - first)
    summed = np.zeros_like(vertices)
    np.add.at(summed, triangles(), areas[:, None])
    return summed / np.linalg.norm(summed, axis=1, keepdims=True)


def smoothed(values: np.ndarray, sigma_mm: float) -> np.ndarray:
    """Blur values, one or a row for each vertex, along the surface."""
    variance_per_pass = 3 / 7 * EDGE_MM**2  # of a mean over a vertex and its six neighbours
    for _ in range(round(sigma_mm**2 / variance_per_pass)):
        values = _neighbour_mean() @ values
    return values


@cache
def _neighbour_mean() -> sparse.csr_array:
    starts, ends = triangles().ravel(), np.roll(triangles(), 1, axis=1).ravel()
    linked = sparse.csr_array((np.ones(len(starts)), (starts, ends))) + sparse.eye_array(VERTICES)
    return (sparse.diags_array(1 / linked.sum(axis=1)) @ linked).astype(np.float32).tocsr()


def enclosed(vertices: np.ndarray, voxel_mm: float) -> Volume:
    """Return the share of each voxel that lies within the surface, on a grid around it."""
    corner = vertices.min(axis=0) - 3 * voxel_mm
    affine = np.diag([voxel_mm, voxel_mm, voxel_mm, 1.0])
    affine[:3, 3] = corner
    corners = apply_affine(np.linalg.inv(affine), vertices)[triangles()]
    # Points closer than a voxel on every triangle leave no gap in the shell.
    steps = int(np.linalg.norm(corners - corners[:, [1, 2, 0]], axis=2).max()) + 2
    shares = [(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]
    points = (np.array(shares) / steps @ corners).reshape(-1, 3)
    shell = np.zeros(np.ceil(points.max(axis=0)).astype(int) + 4, bool)
    shell[tuple(np.rint(points).astype(int).T)] = True
    inside = fill_holes(shell) - 0.5 * shell
    return Volume(ndimage.gaussian_filter(inside, 0.6, output=np.float32), affine)
