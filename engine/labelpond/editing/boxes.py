"""Outlining one label within a box."""

import numpy as np
from scipy import ndimage

from labelpond.editing.appearance import Appearance, Box
from labelpond.editing.discriminant import log_odds, quadratic
from labelpond.editing.mask import EditedMask
from labelpond.editing.window import Window
from labelpond.errors import InputError

MARGIN_MM = 10
CELLS_PER_SIDE = 80
LEAST_EXAMPLES = 50
OUTSIDE_COST = 2  # of a shade that is also found around the box, against one in it
BRIGHT = {"outline", "oedema", "enhancing"}
SMOOTHING_MM = 0.8
SPECK_SHARE = 0.05  # of the largest part found; smaller ones are dropped


def outline_in_box(
    mask: EditedMask, appearance: Appearance, corners: np.ndarray, label: int, contrast: str
) -> None:
    """Give `label` to the voxels between two (2, 3) corners that look like it.

    That is learnt from the label's voxels in and around the box. Where there are none, it is the
    part of the box that stands out on `contrast`. An outline is always found afresh, and replaces
    the one in the box. Nothing else is erased.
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
    meaning = next(each.meaning for each in mask.schema.labels if each.value == label)
    is_outline = meaning == "outline"
    if examples.sum() >= LEAST_EXAMPLES and not is_outline:
        others = [~examples & ~inside, ~examples & (labels != 0)]
    else:
        shades = intensities[:, appearance.contrasts.index(contrast)]
        examples = _standing_out(shades, inside, (1,) if meaning in BRIGHT else (1, -1))
        others = [~examples & inside, ~examples & ~inside]
    odds = np.full(window.shape, -1, np.float32)
    odds[scanned] = log_odds(quadratic(intensities), [examples], others)
    found = (window.interpolated(window.blurred(odds, SMOOTHING_MM)) > 0) & boxed[window.box]
    mask = mask[window.box]
    parts, _ = ndimage.label(found)
    sizes = np.bincount(parts[found], minlength=2)
    found &= sizes[parts] >= SPECK_SHARE * sizes.max()
    if is_outline:
        found = _whole_lesion(found, boxed[window.box], appearance.proposal, window.box)
        mask.labels[boxed[window.box] & ~found & mask.open_among(frozenset([label]))] = 0
    region = mask.regions_with(frozenset([label]))[0]
    mask.labels[found & mask.open_among((mask.schema.values | {0}) - region)] = label


def _whole_lesion(
    found: np.ndarray, boxed: np.ndarray, proposal: np.ndarray | None, box: Box
) -> np.ndarray:
    """What `tumour` finds in the box, unless it has missed most of what stands out there."""
    if proposal is not None and (proposal[box] & found).sum() > found.sum() / 3:
        return proposal[box] & boxed
    return ndimage.binary_fill_holes(found)


def _standing_out(shades: np.ndarray, inside: np.ndarray, signs: tuple[int, ...]) -> np.ndarray:
    """Return the box's voxels beyond the threshold that best tells it from its surroundings.

    With a sign of 1 those are the bright ones, and with -1 the dark ones.
    """
    thresholds = np.quantile(shades[inside], np.linspace(0.05, 0.98, 32))
    candidates = [sign * shades > sign * threshold for sign in signs for threshold in thresholds]
    outside = max(np.count_nonzero(~inside), 1)
    gains = [
        each[inside].mean() - OUTSIDE_COST * each[~inside].sum() / outside for each in candidates
    ]
    return inside & candidates[int(np.argmax(gains))]
