"""Where the lesions are, roughly: found unaided, or from a user's click or box."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.grids import within
from labelpond.segmentation.methods.tumour.evidence import Workspace

LEAST_SHARE = 0.02  # of the strongest blob's evidence; a weaker one is usually an artefact
CLICK_REACH_MM = 10  # a click may land in a dark core
PEAK_SHARE = 0.6  # a faint lesion that the user points at reaches out to this share of its peak
FAINTEST = 0.3


@dataclass(frozen=True)
class Hint:
    """On the working grid."""

    target: np.ndarray  # where the user pointed
    limit: np.ndarray  # how far the lesion may reach


def find_candidates(
    suspicion: np.ndarray, level: float, least_diameter_mm: float, spacing_mm: np.ndarray
) -> np.ndarray:
    """The blobs whose suspicion passes `level`: none in a healthy brain."""
    blobs, _ = ndimage.label(suspicion > level)
    sizes = np.bincount(blobs.ravel())
    strengths = np.bincount(blobs.ravel(), (suspicion - level).clip(0).ravel())
    across = (least_diameter_mm / spacing_mm).clip(1, blobs.shape)
    strengths[sizes < np.prod(across) * np.pi / 6] = 0  # a ball's share of its box
    return (strengths > LEAST_SHARE * strengths.max())[blobs]


def candidates_at(hint: Hint, suspicion: np.ndarray, level: float) -> np.ndarray:
    """The blobs that reach the hint's target, however small, and at a lower level if faint."""
    level = np.clip(PEAK_SHARE * suspicion[hint.target].max(), min(FAINTEST, level), level)
    return touching((suspicion > level) & hint.limit, hint.target)


def touching(mask: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The connected parts of `mask` that overlap `other`."""
    parts, count = ndimage.label(mask)
    return (np.bincount(parts[other & mask], minlength=count + 1) > 0)[parts]


def hint_from(points_mm: np.ndarray, space: Workspace) -> Hint:
    """From one point, a click, or two, opposite corners of a box along the scan's axes.

    A box that is flat along an axis, as one drawn on a slice is, sets no limit along it.
    """
    voxels = apply_affine(np.linalg.inv(space.grid.affine), points_mm)
    first, last = voxels.min(axis=0), voxels.max(axis=0)
    target = _box(first, last, space.brain.shape)
    flat = last - first < 1
    limit = _box(np.where(flat, -np.inf, first), np.where(flat, np.inf, last), target.shape)
    if flat.all():
        target = within(target, CLICK_REACH_MM, space.spacing_mm)
    if not (target & space.brain).any():
        raise InputError("The click or box lies outside the brain.")
    return Hint(target & space.brain, limit)


def _box(first: np.ndarray, last: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The voxels that a box touches."""
    sides = zip(np.indices(shape, sparse=True), first, last, strict=True)
    x, y, z = ((at >= low - 0.5) & (at <= high + 0.5) for at, low, high in sides)
    return x & y & z
