"""Include and exclude prompts: which labels they grow or shrink, and what the voxels become."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labelpond.editing.appearance import Appearance, Box
from labelpond.editing.floods import is_flood
from labelpond.editing.growth import DEEPEST_MM, spread
from labelpond.editing.mask import EditedMask, Values, having
from labelpond.editing.window import Window
from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box
from labelpond.segmentation.relation import nearest_labels

BACKGROUND = frozenset([0])
MISSED_RADIUS_MM = 3  # the size of error that is granted to a prompt that would flood


@dataclass(frozen=True)
class Prompt:
    """A click or a scribble, which says that its voxels have one of these values, or have none."""

    points: np.ndarray  # (n, 3) voxels of the mask's grid
    include: bool
    values: Values

    def allows(self, values: Values) -> bool:
        return bool(values & self.values if self.include else values - self.values)


@dataclass(frozen=True)
class _Move:
    """What one prompt asks of the mask's values."""

    target: Values  # the side that grows
    free: Values  # those that may change
    heirs: Values  # those that they may become


def apply_prompt(
    mask: EditedMask, appearance: Appearance, prompt: Prompt, earlier: Sequence[Prompt] = ()
) -> None:
    """Correct the mask around the prompt. Include only adds, and exclude only removes.

    Locked labels, painted voxels and the voxels of earlier prompts stay as they are. Raises
    `InputError` if the prompt lies where the scan shows nothing.
    """
    mask, points = mask[appearance.box], appearance.within(prompt.points)
    if not len(points):
        raise InputError("That point is outside the scanned head.")
    if prompt.include and mask.schema.values == _grown_region(mask, prompt, BACKGROUND):
        _start_from_proposal(mask, appearance, prompt, earlier)
    held = mask.labels[tuple(points.T)]
    if prompt.include:
        wrong = ~having(held, prompt.values)
    else:  # the rest of the region counts too, if that is what was clicked
        wrong = having(held, _smallest_region(mask, prompt))
    wrong &= ~having(held, mask.locked)
    if mask.painted is not None:
        wrong &= ~mask.painted[tuple(points.T)]
    if not wrong.any():
        return
    move = _move_for(mask, prompt, frozenset(held[wrong].tolist()))
    points = points[wrong & having(held, move.free)]
    against = [appearance.within(each.points) for each in earlier if not each.allows(move.heirs)]
    opposing = np.concatenate([np.empty((0, 3), int), *against])
    kept = mask.labels[tuple(opposing.T)]

    def sides(box: Box) -> tuple[np.ndarray, np.ndarray]:
        return having(mask.labels[box], move.target), mask[box].open_among(move.free)

    outside = opposing[~having(kept, move.target)]
    box, changed = spread(appearance, points, sides, outside)
    if is_flood(mask, appearance, points, box, changed):
        box, changed = spread(appearance, points, sides, outside, MISSED_RADIUS_MM)
    _assign(mask.labels[box], changed, move.heirs, appearance.spacing_mm)
    mask.labels[tuple(opposing.T)] = kept
    missed = points[having(mask.labels[tuple(points.T)], move.free)]
    mask.labels[tuple(missed.T)] = min(move.heirs)


def _move_for(mask: EditedMask, prompt: Prompt, held: Values) -> _Move:
    """Labels nest, so a prompt moves the border of the smallest region that it speaks of.

    Including oedema outside a tumour thus grows the whole tumour, and leaves its core alone.
    """
    every = mask.schema.values | BACKGROUND
    if prompt.include:
        # A prompt takes from the background or from other labels, whichever it touches.
        region = _grown_region(mask, prompt, held)
        free = held & BACKGROUND
        if held != BACKGROUND:
            free |= mask.schema.values - region
        return _Move(region, free, mask.outermost(prompt.values))
    region = _smallest_region(mask, prompt)
    # A part of a tumour that is taken away leaves no hole.
    heirs = (mask.is_nested and mask.schema.values - region) or every - region
    return _Move(every - region, prompt.values | held, heirs)


def _smallest_region(mask: EditedMask, prompt: Prompt) -> Values:
    return mask.regions_with(prompt.values)[0] if len(prompt.values) == 1 else prompt.values


def _grown_region(mask: EditedMask, prompt: Prompt, held: Values) -> Values:
    region = _smallest_region(mask, prompt)
    return prompt.values if region & held else region


def _assign(labels: np.ndarray, changed: np.ndarray, heirs: Values, spacing_mm: np.ndarray) -> None:
    """Give each changed voxel the nearest of the heirs' labels."""
    if len(heirs) == 1 or not changed.any():
        labels[changed] = min(heirs)
        return
    box = bounding_box(changed, 2)
    labels, changed = labels[box], changed[box]
    known = having(labels, heirs) * (labels + np.uint32(1))  # so that background can be an heir
    labels[changed] = nearest_labels(changed, known, spacing_mm) - 1 if known.any() else min(heirs)


def _start_from_proposal(
    mask: EditedMask, appearance: Appearance, prompt: Prompt, earlier: Sequence[Prompt]
) -> None:
    """On an empty mask, take the lesion that `tumour` finds at or near the prompt."""
    if appearance.proposal is None or mask.labels.any() or not all(p.include for p in earlier):
        return
    point = appearance.within(prompt.points)[:1]
    window = Window.around(point, DEEPEST_MM, 0, mask.labels.shape, appearance.spacing_mm)
    distances = np.where(appearance.proposal[window.box], window.distance_to(point), np.inf)
    if distances.min() <= DEEPEST_MM / 2:
        lesions, _ = ndimage.label(appearance.proposal, np.ones((3, 3, 3)))
        nearest = lesions[window.box].flat[distances.argmin()]
        found = (lesions == nearest) & mask.open_among(BACKGROUND)
        mask.labels[found] = min(mask.outermost(prompt.values))
