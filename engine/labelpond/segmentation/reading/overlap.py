"""Whether a case's volumes lie in the same part of space."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from nibabel.spatialimages import HeaderDataError

from labelpond.errors import InputError
from labelpond.segmentation.volume import Volume

SAMPLED_VOXELS = 10_000
SAME_PLACE_MM = 0.01


def on_scans_grid(volume: Volume, scan: Volume) -> bool:
    """Compare the grids at their corners, where rounding in a header adds up to the most."""
    if volume.data.shape != scan.data.shape:
        return False
    corners = _lattice(scan, 2)
    apart = apply_affine(volume.affine, corners) - apply_affine(scan.affine, corners)
    return bool(np.linalg.norm(apart, axis=1).max() <= SAME_PLACE_MM)


def is_on_itks_reading(mask: Volume, scan: Volume, is_analyze: bool) -> bool:
    """Say whether ITK wrote a mask on this scan's voxels, but placed those differently.

    ITK may take a NIfTI file's qform where others take its sform. It starts a file that states no
    position at the origin, where others centre it.
    """
    if mask.data.shape != scan.data.shape or not (mask.has_spacing and scan.has_spacing):
        return False
    header = scan.header
    if header is not None and header["qform_code"] and header["sform_code"]:
        with suppress(HeaderDataError, ValueError):  # a damaged qform has placed nothing
            if on_scans_grid(mask, replace(scan, affine=header.get_qform())):
                return True
    steps = np.diag(scan.spacing_mm * [-1, 1, 1])
    centred = from_matvec(steps, -steps @ (np.array(scan.data.shape) - 1) / 2)
    is_unplaced = is_analyze or np.allclose(scan.affine, centred)
    is_at_origin = not mask.affine[:3, 3].any() and np.allclose(mask.spacing_mm, scan.spacing_mm)
    return is_unplaced and is_at_origin


def is_sheared(volume: Volume) -> bool:
    directions = volume.affine[:3, :3] / volume.spacing_mm
    return not np.allclose(directions.T @ directions, np.eye(3), atol=1e-3)


def check_overlap(volume: Volume, scan: Volume) -> None:
    """Refuse a volume that cannot be laid over the scan, or that lies wholly outside it."""
    if volume.has_spacing != scan.has_spacing:
        raise InputError("Plain images have no position, so they cannot be laid over a volume.")
    if not scan.has_spacing and volume.data.shape != scan.data.shape:
        sizes = (" by ".join(map(str, each.data.shape)) for each in (volume, scan))
        raise InputError("It has {} pixels, but the case's main scan has {}.".format(*sizes))
    # Both ways round, since a thin slab can pass between the other's lattice points.
    if not any(_share_inside(_lattice(a, 21), a, b) for a, b in ((volume, scan), (scan, volume))):
        raise InputError("It does not overlap the case's main scan in space.")


def check_mask_overlap(mask: Volume, scan: Volume) -> list[str]:
    """Refuse a mask that lies mostly outside its scan, and return a note if a part does."""
    share = _share_inside(_labelled_voxels(mask), mask, scan) if mask.data.any() else 1
    if share < 0.5 and mask.has_spacing and scan.has_spacing:
        raise InputError("The mask does not overlap its scan in space.")
    check_overlap(mask, scan)
    return [f"About {1 - share:.1%} of the mask lies outside the scan."] if share < 1 else []


def _labelled_voxels(mask: Volume) -> np.ndarray:
    """Return the indices of an even sample of the labelled voxels, with a row for each."""
    flat = np.flatnonzero(mask.data.ravel("F"))
    sample = flat[:: 1 + len(flat) // SAMPLED_VOXELS]
    return np.column_stack(np.unravel_index(sample, mask.data.shape, order="F"))


def _lattice(volume: Volume, points: int) -> np.ndarray:
    axes = [np.linspace(0, length - 1, points) for length in volume.data.shape]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def _share_inside(voxels: np.ndarray, source: Volume, target: Volume) -> float:
    moved = apply_affine(np.linalg.inv(target.affine) @ source.affine, voxels)
    inside = (moved >= -0.5) & (moved <= np.array(target.data.shape) - 0.5)
    return float(inside.all(axis=1).mean())
