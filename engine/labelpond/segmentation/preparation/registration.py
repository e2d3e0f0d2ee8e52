"""Rigid registration by mutual information (Mattes et al., 2003), from coarse voxels to fine.

The gradient is analytic and the optimiser quasi-Newton, so a pair takes a few dozen evaluations.
"""

from dataclasses import replace
from operator import itemgetter

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage, optimize
from scipy.spatial.transform import Rotation

from labelpond.segmentation.grids import average_onto, coarsened, points_of, sample
from labelpond.segmentation.volume import Volume

WORKING_MM = 2
LEVELS = ((6, 4_000), (3, 10_000), (WORKING_MM, 40_000))  # voxel size in mm, and samples
BINS = 64
RADIUS_MM = 60  # a rotation is measured by how far it moves a point this far from the centre
HEAD_HEIGHT_MM = 150  # the neck and jaw move on their own, so lower points are not compared
SHADING_MM = 50  # brightness that varies more slowly than this is taken for the coils'
# Scans that are aligned already seem to move by less than this. Stripped ones were aligned by
# whoever stripped them, and are given more leeway.
LEAST_MM, LEAST_STRIPPED_MM = 0.5, 1.0
OUTLINE_STEP = 0.4  # of the range of brightness: it sets a stripped brain's fluid apart from air


class Pyramid:
    """A scan at each of `LEVELS`, evenly bright and from 0 to 1. If stripped, it is 0 outside."""

    def __init__(self, scan: Volume, *, is_stripped: bool = False) -> None:
        if is_stripped:  # the outline is the best guide, so it needs air around it
            margin = np.ceil(2 * LEVELS[0][0] / scan.spacing_mm).astype(int)
            padded = np.pad(scan.data, np.column_stack([margin, margin]))
            scan = Volume(padded, scan.affine @ from_matvec(np.eye(3), -margin))
        fine = coarsened(scan, WORKING_MM)
        fine = replace(fine, data=fine.data - np.percentile(fine.data[::2, ::2], 1))
        coarse = coarsened(fine, LEVELS[0][0])
        tissue = coarse.data > 0.15 * np.percentile(coarse.data, 98)
        sigma = SHADING_MM / coarse.spacing_mm
        total, weight = (
            ndimage.gaussian_filter(part, sigma, output=np.float32, mode="constant") + 1e-9
            for part in (coarse.data * tissue, tissue)
        )
        shading = average_onto(replace(coarse, data=total / weight), fine).clip(1e-9)
        even = fine.data / shading
        even = replace(fine, data=(even / np.percentile(even[::2, ::2], 99.5)).clip(0, 1))
        if is_stripped:
            inside = average_onto(replace(scan, data=scan.data > 0), fine)
            even = replace(even, data=even.data + OUTLINE_STEP * (inside - even.data))
        self.is_stripped = is_stripped
        self.levels = [coarsened(even, voxel_mm) for voxel_mm, _ in LEVELS]
        points = points_of(replace(coarse, data=ndimage.binary_dilation(tissue)))
        self.points = points[points[:, 2] > points[:, 2].max() - HEAD_HEIGHT_MM]
        self.centre = self.points.mean(axis=0)


def register(fixed: Pyramid, moving: Pyramid) -> np.ndarray | None:
    """Return the rigid 4 by 4 matrix that takes `moving`'s world coordinates to `fixed`'s.

    It is None if they are aligned already. The search starts from the headers, and
    also from the heads' centres if those are far apart, as between visits.
    """
    least_mm = LEAST_STRIPPED_MM if fixed.is_stripped and moving.is_stripped else LEAST_MM
    starts = [np.eye(4)]
    if np.linalg.norm(moving.centre - fixed.centre) > 2 * LEVELS[0][0]:
        starts.append(from_matvec(np.eye(3), moving.centre - fixed.centre))
    to_moving, _ = min((_refine(fixed, moving, 0, start) for start in starts), key=itemgetter(1))
    for level in range(1, len(LEVELS)):
        to_moving, _ = _refine(fixed, moving, level, to_moving)
        if displacement_mm(to_moving, fixed.centre) < least_mm:
            return None
    return np.linalg.inv(to_moving)


def displacement_mm(matrix: np.ndarray, centre: np.ndarray) -> float:
    """Return how far a matrix moves the corners of an 80 mm cube about `centre`, on average."""
    corners = centre + 80 * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5)
    return float(np.linalg.norm(apply_affine(matrix, corners) - corners, axis=1).mean())


def _refine(
    fixed: Pyramid, moving: Pyramid, level: int, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """Improve a matrix from `fixed` to `moving`, and give its negative mutual information."""
    _, count = LEVELS[level]
    rng = np.random.default_rng(0)
    # Points off the voxel centres keep interpolation from favouring whole-voxel shifts.
    points = rng.choice(fixed.points, count) + LEVELS[0][0] * rng.uniform(-0.5, 0.5, (count, 3))
    values, seen = sample(fixed.levels[level], points)
    seen &= sample(moving.levels[level], apply_affine(start, points))[1]
    if np.count_nonzero(seen) < count / 20:
        return start, 0
    rows = np.rint(values[seen] * (BINS - 1)).astype(np.intp)
    arms = (points[seen] - fixed.centre).T
    target = moving.levels[level]
    to_voxels = np.linalg.solve(target.affine, start)

    def matrix(parameters: np.ndarray) -> np.ndarray:
        rotation = Rotation.from_rotvec(parameters[3:] / RADIUS_MM).as_matrix()
        return from_matvec(rotation, fixed.centre + parameters[:3])

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        whole = to_voxels @ matrix(parameters)
        values, gradients = _interpolate(target.data, whole[:3, :3] @ arms + whole[:3, 3:])
        information, derivatives = _mutual_information(rows, values)
        forces = gradients * derivatives
        force = to_voxels[:3, :3].T @ forces.sum(axis=1)
        moment = to_voxels[:3, :3].T @ (forces @ arms.T) @ matrix(parameters)[:3, :3].T
        torque = (moment - moment.T)[[2, 0, 1], [1, 2, 0]]
        return -information, -np.concatenate([force, torque / RADIUS_MM])

    found = optimize.minimize(
        cost,
        np.zeros(6),
        jac=True,
        method="L-BFGS-B",
        options={"ftol": 1e-6, "gtol": 1e-4, "maxfun": 60, "maxls": 8},
    )
    return start @ matrix(found.x) @ from_matvec(np.eye(3), -fixed.centre), found.fun


def _interpolate(data: np.ndarray, voxels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Interpolate linearly at voxels, 3 by points, and give the gradients in the same shape."""
    last = np.array(data.shape)[:, None] - 1
    inside = voxels.clip(0, last - 1e-3)
    corner = inside.astype(np.intp)
    x, y, z = (inside - corner).astype(np.float32)
    steps = np.array([data.shape[1] * data.shape[2], data.shape[2], 1])
    offsets = np.tensordot(steps, np.indices((2, 2, 2)), 1)[..., None]
    cube = data.take(steps @ corner + offsets)
    along_x = cube[1] - cube[0]
    square = cube[0] + x * along_x
    along_y = square[1] - square[0]
    line = square[0] + y * along_y
    along_x = along_x[0] + y * (along_x[1] - along_x[0])
    gradients = [each[0] + z * (each[1] - each[0]) for each in (along_x, along_y)]
    gradients.append(line[1] - line[0])
    return line[0] + z * gradients[2], np.array(gradients) * (inside == voxels)


def _mutual_information(rows: np.ndarray, values: np.ndarray) -> tuple[float, np.ndarray]:
    """Return it in nats, for bins and values from 0 to 1, and its derivative by each value."""
    position = values.clip(0, 1 - 1e-6) * (BINS - 1)
    column = position.astype(np.intp)
    cell, share = rows * BINS + column, position - column
    counts = np.bincount(cell, 1 - share, BINS**2) + np.bincount(cell + 1, share, BINS**2)
    joint = _blur(counts.reshape(BINS, BINS) / len(values)) + 1e-9
    log_ratio = np.log(joint / joint.sum(axis=0) / joint.sum(axis=1, keepdims=True))
    by_cell = np.diff(_blur(log_ratio).ravel())
    return float((joint * log_ratio).sum()), by_cell[cell] * (BINS - 1) / len(values)


def _blur(histogram: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter(histogram, 0.7)
