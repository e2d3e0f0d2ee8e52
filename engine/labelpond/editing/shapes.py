"""The tools that need no intensities: islands, holes, and the gaps between drawn slices."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from labelpond.editing.mask import EditedMask
from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box

TOUCHING = np.ones((3, 3, 3), bool)


def remove_island(mask: EditedMask, point: tuple[int, ...]) -> None:
    """Remove the connected part of the mask at this voxel, with all its unlocked labels."""
    mask.assign(_island_at(mask, point), 0)


def keep_island(mask: EditedMask, point: tuple[int, ...]) -> None:
    """Remove all unlocked labels but for the connected part of the mask at this voxel."""
    mask.assign(~_island_at(mask, point), 0)


def fill_holes(mask: EditedMask, label: int) -> None:
    """Give `label` to the background that the mask encloses, where that label borders on it."""
    if not mask.labels.any():
        return
    mask = mask[bounding_box(mask.labels != 0)]
    filled = mask.labels != 0
    # A single slice has no faces to enclose anything in its own direction.
    faces = tuple(slice(None) if size > 1 else slice(1, 2) for size in filled.shape)
    cross = ndimage.generate_binary_structure(3, 1)[faces]
    holes, _ = ndimage.label(ndimage.binary_fill_holes(filled, cross) & ~filled)
    bordered = holes[ndimage.binary_dilation(mask.labels == label)]
    mask.assign(np.isin(holes, bordered[bordered > 0]), label)


def fill_between_slices(mask: EditedMask, label: int, axis: int, spacing_mm: np.ndarray) -> None:
    """Draw `label` on the slices that lack it, between two that have it, across this axis.

    The two outlines are blended by their signed distances, while their centres move in a line.
    """
    if not (mask.labels == label).any():
        return
    mask = mask[bounding_box(mask.labels == label, 1)]
    drawn, pixel_mm = np.moveaxis(mask.labels == label, axis, 0), np.delete(spacing_mm, axis)
    filled = np.zeros_like(drawn)
    for first, last in pairwise(np.flatnonzero(drawn.any(axis=(1, 2)))):
        if last - first == 1:
            continue
        before, after = (_signed_distance(drawn[end], pixel_mm) for end in (first, last))
        drift = np.subtract(*(ndimage.center_of_mass(drawn[end]) for end in (last, first)))
        for index in range(first + 1, last):
            share = (index - first) / (last - first)
            blend = (1 - share) * ndimage.shift(before, share * drift, order=1, mode="nearest")
            blend += share * ndimage.shift(after, (share - 1) * drift, order=1, mode="nearest")
            filled[index] = blend > 0
    mask.assign(np.moveaxis(filled, 0, axis), label)


def _island_at(mask: EditedMask, point: tuple[int, ...]) -> np.ndarray:
    if not mask.labels[point]:
        raise InputError("Click on the part of the mask that you mean.")
    box, islands = bounding_box(mask.labels != 0), np.zeros_like(mask.labels, np.int32)
    islands[box], _ = ndimage.label(mask.labels[box] != 0, TOUCHING)
    return islands == islands[point]


def _signed_distance(outline: np.ndarray, pixel_mm: np.ndarray) -> np.ndarray:
    inside = ndimage.distance_transform_edt(np.pad(outline, 1), pixel_mm)[1:-1, 1:-1]
    return inside - ndimage.distance_transform_edt(~outline, pixel_mm)
