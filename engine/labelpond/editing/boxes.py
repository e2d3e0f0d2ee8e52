"""Outlining one label within a box."""

import numpy as np
from scipy import ndimage

from labelpond.editing.appearance import Appearance
from labelpond.editing.discriminant import log_odds, quadratic
from labelpond.editing.mask import EditedMask
from labelpond.editing.window import Window
from labelpond.errors import InputError

MARGIN_MM = 10
CELLS_PER_SIDE = 80
LEAST_EXAMPLES = 50
SMOOTHING_MM = 0.8
SPECK_SHARE = 0.05  # of the largest part found; smaller ones are dropped


def outline_in_box(
    mask: EditedMask, appearance: Appearance, corners: np.ndarray, label: int, contrast: str
) -> None:
    """Give `label` to the voxels between two (2, 3) corners that look like it. Nothing is erased.

    What it looks like is learnt from the label's voxels in and around the box. Where there are
    none, it is the part of the box that stands out on `contrast`.
    """
    mask, shape, spacing_mm = mask[appearance.box], appearance.scanned.shape, appearance.spacing_mm
    corners = np.sort(corners - [side.start for side in appearance.box], axis=0)
    corners = corners.clip(0, np.array(shape) - 1)
    longest_mm = (np.ptp(corners, axis=0) * spacing_mm).max() + 2 * MARGIN_MM
    window = Window.around(corners, MARGIN_MM, longest_mm / CELLS_PER_SIDE, shape, spacing_mm)
    boxed = np.zeros(shape, bool)
    boxed[tuple(map(slice, corners[0], corners[1] + 1))] = True
    scanned = appearance.scanned[window.slices]
    inside, labels = boxed[window.slices][scanned], mask.labels[window.slices][scanned]
    if not inside.any():
        raise InputError("That box is outside the scanned head.")
    intensities = appearance.intensities[window.slices][scanned].astype(np.float32)
    examples = labels == label
    if examples.sum() >= LEAST_EXAMPLES:
        others = [~examples & ~inside, ~examples & (labels != 0)]
    else:
        examples = _standing_out(intensities[:, appearance.contrasts.index(contrast)], inside)
        others = [~examples & inside, ~examples & ~inside]
    odds = np.full(window.shape, -1, np.float32)
    odds[scanned] = log_odds(quadratic(intensities), [examples], others)
    found = (window.interpolated(window.blurred(odds, SMOOTHING_MM)) > 0) & boxed[window.box]
    mask = mask[window.box]
    parts, _ = ndimage.label(found)
    sizes = np.bincount(parts[found], minlength=2)
    found &= sizes[parts] >= SPECK_SHARE * sizes.max()
    region = mask.regions_with(frozenset([label]))[0]
    mask.labels[found & mask.open_among((mask.schema.values | {0}) - region)] = label


def _standing_out(shades: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Split the box's shades in two by Ridler and Calvard's rule, and take the rarer outside it."""
    own = shades[inside]
    threshold = own.mean()
    for _ in range(10):
        if own.min() <= threshold < own.max():
            threshold = (own[own > threshold].mean() + own[own <= threshold].mean()) / 2
    bright = shades > threshold
    is_brighter = inside.all() or bright[inside].mean() >= bright[~inside].mean()
    return inside & (bright == is_brighter)
