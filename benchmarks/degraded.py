"""Degraded copies of real scans: movement, bias fields, noise, thick slices, cropping and lesions.

Each function returns a new volume, and those that draw take a generator, so copies can be repeated.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from labelpond.segmentation.grids import (
    average_onto,
    bounding_box,
    coarser_grid,
    crop,
    resample,
    within,
)
from labelpond.segmentation.volume import Volume


def movement(scan: Volume, mm: float, degrees: float, rng: np.random.Generator) -> np.ndarray:
    """Draw a rigid 4 by 4 matrix of this size, in random directions, about the scan's centre."""
    shift, axis = (vector / np.linalg.norm(vector) for vector in rng.normal(size=(2, 3)))
    rotation = Rotation.from_rotvec(degrees * axis, degrees=True).as_matrix()
    centre = apply_affine(scan.affine, (np.array(scan.data.shape) - 1) / 2)
    return from_matvec(rotation, centre - rotation @ centre + mm * shift)


def moved(scan: Volume, matrix: np.ndarray) -> Volume:
    """Move the head by `matrix` while the grid stays, as when a patient shifts in the scanner."""
    return resample(replace(scan, affine=matrix @ scan.affine), scan)


def biased(scan: Volume, rng: np.random.Generator, ratio: float = 2) -> Volume:
    """Shade the scan as a coil beside the head would: `ratio` times brighter across 160 mm."""
    direction = rng.normal(size=3)
    coil_mm = 130 * direction / np.linalg.norm(direction)
    axes = np.ix_(*(np.arange(size) - (size - 1) / 2 for size in scan.data.shape))
    offsets = zip(axes, scan.spacing_mm, coil_mm, strict=True)
    distance_mm = np.sqrt(sum((axis * step - at) ** 2 for axis, step, at in offsets))

    def sensitivity(mm: np.ndarray | float) -> np.ndarray | float:
        return np.log1p((mm / 100) ** 2)

    power = np.log(ratio) / (sensitivity(210) - sensitivity(50))
    field = np.exp(power * (sensitivity(130) - sensitivity(distance_mm)))
    return replace(scan, data=(scan.data * field).astype(np.float32))


def noisy(scan: Volume, share: float, rng: np.random.Generator) -> Volume:
    """Add Rician noise, as a share of the tissue's brightness. It fills the air too."""
    deviation = share * np.median(scan.data[scan.data > scan.data.mean()])
    real, imaginary = deviation * rng.standard_normal((2, *scan.data.shape), np.float32)
    return replace(scan, data=np.hypot(scan.data + real, imaginary).astype(np.float32))


def thickened(scan: Volume, slice_mm: float) -> Volume:
    """Average the scan into axial slices of this thickness."""
    axis = _upward_axis(scan)
    step, shape = np.ones(3), np.array(scan.data.shape)
    step[axis] = max(slice_mm / scan.spacing_mm[axis], 1)
    affine = scan.affine @ from_matvec(np.diag(step), (step - 1) / 2)
    grid = Volume(np.zeros((shape // step).astype(int), np.uint8), affine)
    return replace(grid, data=average_onto(scan, grid))


def cropped(scan: Volume, share: float) -> Volume:
    """Cut this share of the tissue's height off the top of the field of view."""
    axis = _upward_axis(scan)
    tissue = bounding_box(scan.data > scan.data.mean())[axis]
    lost = round(share * (tissue.stop - tissue.start))
    box = [slice(0, size) for size in scan.data.shape]
    if scan.affine[2, axis] > 0:
        box[axis] = slice(0, tissue.stop - lost)
    else:
        box[axis] = slice(tissue.start + lost, box[axis].stop)
    return crop(scan, tuple(box))


def with_lesion(
    scans: Mapping[str, Volume], tumour: Volume, diameter_mm: float, rng: np.random.Generator
) -> tuple[dict[str, Volume], np.ndarray]:
    """Add a ball with the tumour's median brightness to stripped scans, and return its mask too.

    It lies at random in the brain, 15 mm or more from the surface and 25 mm from the tumour.
    """
    grid = coarser_grid(tumour, 3)
    brain = average_onto(replace(tumour, data=scans["flair"].data > 0), grid) > 0.5
    near = within(~brain, 15, grid.spacing_mm)
    near |= within(average_onto(tumour, grid) > 0, 25, grid.spacing_mm)
    centre = apply_affine(
        np.linalg.solve(tumour.affine, grid.affine), rng.choice(np.argwhere(~near))
    )
    axes = zip(np.indices(tumour.data.shape, sparse=True), centre, tumour.spacing_mm, strict=True)
    ball = sum(((axis - at) * step) ** 2 for axis, at, step in axes) <= (diameter_mm / 2) ** 2
    changed = {}
    for contrast, scan in scans.items():
        level = np.median(
            scan.data[average_onto(replace(tumour, data=tumour.data > 0), scan) > 0.5]
        )
        share = average_onto(replace(tumour, data=ball), scan)
        changed[contrast] = replace(scan, data=scan.data + share * (level - scan.data))
    return changed, ball


def mirrored(scans: Mapping[str, Volume], tumour: Volume, diseased: bool) -> dict[str, Volume]:
    """Make stripped BraTS scans symmetric, from the side with more or with less of the tumour."""
    left, right = (np.count_nonzero(half) for half in np.split(tumour.data, 2))
    keeps_first = (left > right) == diseased

    def doubled(scan: Volume) -> Volume:
        first, second = np.split(scan.data, 2)
        half = first if keeps_first else second[::-1]
        return replace(scan, data=np.concatenate([half, half[::-1]]))

    return {contrast: doubled(scan) for contrast, scan in scans.items()}


def with_neck(scan: Volume, length_mm: float) -> Volume:
    """Extend the field of view downwards by repeating its lowest slice."""
    axis = _upward_axis(scan)
    added, widths = round(length_mm / scan.spacing_mm[axis]), np.zeros((3, 2), int)
    widths[axis, int(scan.affine[2, axis] < 0)] = added
    affine = scan.affine @ from_matvec(np.eye(3), -widths[:, 0])
    return Volume(np.pad(scan.data, widths, "edge"), affine)


def _upward_axis(scan: Volume) -> int:
    return int(np.abs(scan.affine[2, :3] / scan.spacing_mm).argmax())
