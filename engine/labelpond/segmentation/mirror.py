"""Comparing a voxel with the opposite hemisphere, across the plane between the two."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import least_squares

from labelpond.segmentation.grids import coarsened
from labelpond.segmentation.volume import Volume

FITTING_MM = 4
BLURS_MM = (8, 3)  # the first finds the brain's outline, and the second its ventricles and fissure
POINTS = 4000
DARKEST_PERCENTILE = 2
USUAL_MISMATCH = 0.1  # of the range from fluid to tissue; more is a lesion, or a cut in the view
THINNEST_MM = 40  # a thinner slab does not show how the plane leans across it


@dataclass(frozen=True)
class Mirror:
    """Swaps left and right about the brain's midplane, however the head is tilted in its grid."""

    side_mm: np.ndarray  # each voxel's signed distance from the plane
    opposite: np.ndarray  # the flat index of the voxel that faces each voxel

    @classmethod
    def of(cls, scan: Volume, brain: np.ndarray) -> "Mirror":
        """Fit the plane to a scan of any contrast. `brain` is a mask on its grid, not empty."""
        normal, offset_mm = _midplane(scan, brain)
        voxels: tuple[np.ndarray, ...] = np.indices(brain.shape, np.float32, sparse=True)
        spacing_mm = scan.spacing_mm
        side_mm = sum(map(np.multiply, voxels, (normal * spacing_mm).tolist()), -offset_mm)
        steps = (2 * normal / spacing_mm).tolist()
        facing = [
            np.rint(at - step * side_mm).astype(np.intp)
            for at, step in zip(voxels, steps, strict=True)
        ]
        return cls(np.asarray(side_mm), np.ravel_multi_index(facing, brain.shape, mode="clip"))

    def __call__(self, data: np.ndarray) -> np.ndarray:
        return data.take(self.opposite)


def sideways_axis(grid: Volume) -> int:
    """Return the axis that runs most nearly from left to right."""
    return int(np.abs(grid.affine[0, :3] / grid.spacing_mm).argmax())


def _midplane(scan: Volume, brain: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the plane's unit normal along the grid's axes, and its distance from the first voxel.

    It is the plane across which the anatomy differs least, sought from the grid's own middle.
    """
    axis, spacing_mm = sideways_axis(scan), scan.spacing_mm
    points = np.argwhere(brain) * spacing_mm
    centre, sideways = points.mean(axis=0), np.eye(3)[axis]
    deep = np.ptp(points, axis=0) >= THINNEST_MM
    if not deep[axis]:
        return sideways, float(centre[axis])
    leanings = np.eye(3)[deep & (sideways == 0)]
    points = np.random.default_rng(0).choice(points, POINTS)
    anatomy = coarsened(Volume(_anatomy(scan.data, brain), np.diag([*spacing_mm, 1])), FITTING_MM)

    def plane(guess: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the plane for a shift in mm, followed by leanings in mm per 100 mm."""
        normal = sideways + guess[1:] @ leanings / 100
        normal /= np.linalg.norm(normal)
        return normal, float(normal @ centre + guess[0])

    def mismatch(guess: np.ndarray, image: np.ndarray, own: np.ndarray) -> np.ndarray:
        normal, offset_mm = plane(guess)
        return read(image, points - 2 * np.outer(points @ normal - offset_mm, normal)) - own

    def read(image: np.ndarray, at_mm: np.ndarray) -> np.ndarray:
        voxels = (at_mm - anatomy.affine[:3, 3]) / anatomy.spacing_mm
        return ndimage.map_coordinates(image, voxels.T, float, order=1, mode="nearest")

    guess = np.zeros(1 + len(leanings))
    for blur_mm in BLURS_MM:
        image = ndimage.gaussian_filter(anatomy.data, blur_mm / anatomy.spacing_mm, mode="nearest")
        guess = least_squares(
            mismatch,
            guess,
            args=(image, read(image, points)),
            loss="soft_l1",
            f_scale=USUAL_MISMATCH,
            ftol=1e-4,
        ).x
    return plane(guess)


def _anatomy(data: np.ndarray, brain: np.ndarray) -> np.ndarray:
    """Return 1 for tissue and 0 for what is dark or outside, so that bright lesions do not show."""
    darkest, usual = np.percentile(data[brain], (DARKEST_PERCENTILE, 50))
    return brain * (1 + (data - usual) / (usual - darkest or 1)).clip(0, 1)
