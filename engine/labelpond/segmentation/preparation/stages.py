"""The stages of preparation, in order. Each is skipped where a case does not need it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.bias import bias_field
from labelpond.segmentation.brain import foreground, has_skull, rough_brain
from labelpond.segmentation.grids import (
    average_onto,
    bounding_box,
    coarsened,
    crop,
    resample,
    same_grid,
    with_spacing,
)
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation.case import PreparedCase
from labelpond.segmentation.preparation.extraction import FAIR_SUPPORT, extract_brain
from labelpond.segmentation.preparation.record import Preparation, from_levels
from labelpond.segmentation.preparation.registration import Pyramid, displacement_mm, register
from labelpond.segmentation.reading.case_files import role_order
from labelpond.segmentation.volume import LoadedCase, Volume

THINNEST_HEAD_MM = 40  # a thinner slab shows too little to register, or to place a brain's shape
NOTABLE_MOVEMENT_MM = 2
CUT_MM2 = 3000  # a larger cut face means a cropped view; a brain's widest section is 17,000
BIAS_MM = 3
TISSUE_CLASSES = {"t1": 2, "t1ce": 2, "t2": 2}  # on FLAIR, grey and white matter are alike

MOVED = "The {} scan had moved by {:.0f} mm, and was aligned with the main scan."
CROPPED = "The {} scan does not show the whole brain."
DOUBTFUL = "The brain's outline is doubtful. Check it, or supply a brain mask."


def prepare(scans: Mapping[str, Volume], brain: Volume | None = None) -> PreparedCase:
    """Prepare a case's scans, given by contrast, with the user's own brain mask if there is one."""
    return find_preparation(scans, brain).apply(scans)


def preparation_of(case: LoadedCase, path: Path | None = None) -> Preparation:
    """Read the case's preparation from `path`, or find it and write it there for the next use."""
    if path and path.exists():
        return Preparation.load(path)
    found = find_preparation(case.scans, case.brain)
    if path:
        found.save(path)
    return found


def find_preparation(
    scans: Mapping[str, Volume],
    brain: Volume | None = None,
    spaced: Callable[[Volume], Volume] = with_spacing,
) -> Preparation:
    """Work out what the scans need. Raises `InputError` if the main scan shows no brain.

    `spaced` gives plain images a spacing. They have no position, so they are taken as aligned.
    """
    main = min(scans, key=role_order)
    views, with_skull = _views(
        {name: spaced(scans[name]) for name in sorted(scans, key=role_order)}
    )
    if main not in views:
        raise InputError("The scan is blank: it has one intensity only.")
    has_position = scans[main].has_spacing
    found = Preparation(with_skull=with_skull)
    if has_position:
        found = _with_alignment(found, views)
    if brain:
        drawn_on = next((name for name in views if same_grid(brain, scans[name])), main)
        given = found.aligned(drawn_on, spaced(replace(brain, data=brain.data != 0)))
        found = replace(found, brain=given)
    elif with_skull:
        found = _with_brain(found, views, spaced(scans[main]), has_position)
    found = _with_coverage(found, views)
    fields = {name: _bias(found, name, spaced(scans[name])) for name in sorted(with_skull)}
    found = replace(found, bias_fields=fields)
    return found if has_position else _in_pixels(found, scans[main], spaced(scans[main]))


def align_visits(later: Volume, earlier: Volume) -> np.ndarray:
    """Return the rigid 4 by 4 matrix from an earlier visit's scan's world to a later one's."""
    views, with_skull = _views({"later": later, "earlier": earlier})
    if len(views) < 2:
        return np.eye(4)
    found = _with_alignment(Preparation(with_skull=with_skull), views)
    return found.transforms.get("earlier", np.eye(4))


def _views(scans: Mapping[str, Volume]) -> tuple[dict[str, Volume], frozenset[str]]:
    """Return the scans that are not blank, without blank padding, and those that show a skull.

    A stripped scan's view is 0 outside the brain and positive within it.
    """
    views, with_skull = {}, set()
    for contrast, scan in scans.items():
        shown = foreground(scan.data)
        if not shown.any():
            continue
        box = bounding_box(shown)
        view, shown = crop(scan, box), shown[box]
        if has_skull(scan):
            with_skull.add(contrast)
        else:
            darkest = view.data.min(where=shown, initial=view.data.max())
            view = replace(view, data=(view.data - np.float32(darkest) + np.float32(1e-6)) * shown)
        views[contrast] = view
    return views, frozenset(with_skull)


def _with_alignment(found: Preparation, views: Mapping[str, Volume]) -> Preparation:
    main, *others = views
    others = [name for name in others if _is_deep(views[name])]
    if main not in found.with_skull:
        others = [name for name in others if not _share_an_outline(views[name], views[main])]
    if not others or not _is_deep(views[main]):
        return found
    fixed = Pyramid(views[main], is_stripped=main not in found.with_skull)
    transforms, movement_mm = {}, {}
    for contrast in others:
        moving = Pyramid(views[contrast], is_stripped=contrast not in found.with_skull)
        if (matrix := register(fixed, moving)) is not None:
            transforms[contrast] = matrix
            movement_mm[contrast] = displacement_mm(matrix, moving.centre)
            if movement_mm[contrast] >= NOTABLE_MOVEMENT_MM:
                found = _flagged(
                    found, Flag.MOVEMENT, MOVED.format(contrast, movement_mm[contrast])
                )
    return replace(found, transforms=transforms, movement_mm=movement_mm)


def _with_brain(
    found: Preparation, views: Mapping[str, Volume], main: Volume, upright: bool
) -> Preparation:
    if next(iter(views)) not in found.with_skull:
        return replace(found, brain=replace(main, data=foreground(main.data)))
    heads = {
        contrast: found.aligned(contrast, view)
        for contrast, view in views.items()
        if contrast in found.with_skull and _is_deep(view)
    }
    if not heads:
        found = replace(found, brain=replace(main, data=rough_brain(main)))
        return _flagged(found, Flag.DOUBTFUL_BRAIN, DOUBTFUL)
    extraction = extract_brain(heads, upright=upright)
    shares = from_levels(np.rint(255 * extraction.brain.data))
    found = replace(found, brain=replace(extraction.brain, data=shares))
    if extraction.support < FAIR_SUPPORT:
        return _flagged(found, Flag.DOUBTFUL_BRAIN, DOUBTFUL)
    return found


def _with_coverage(found: Preparation, views: Mapping[str, Volume]) -> Preparation:
    """Flag each scan whose field of view cuts through the brain."""
    for contrast, view in views.items():
        cuts_mm2 = []
        for axis, end in np.ndindex(3, 2):
            box = [slice(0, size) for size in view.data.shape]
            box[axis] = slice(box[axis].stop - 1, None) if end else slice(0, 1)
            face = found.aligned(contrast, crop(view, tuple(box)))
            if found.brain and contrast in found.with_skull:
                face = replace(face, data=resample(found.brain, face).data > 0.5)
            cuts_mm2.append(np.count_nonzero(face.data) * np.delete(view.spacing_mm, axis).prod())
        if max(cuts_mm2) > CUT_MM2:
            found = _flagged(found, Flag.CROPPED_VIEW, CROPPED.format(contrast))
    return found


def _bias(found: Preparation, contrast: str, scan: Volume) -> Volume:
    assert found.brain is not None
    coarse = coarsened(scan, BIAS_MM)
    inside = average_onto(found.brain, found.aligned(contrast, coarse)) > 0.99
    if not inside.any():
        return replace(coarse, data=np.ones_like(coarse.data))
    shading = bias_field(coarse, inside, TISSUE_CLASSES.get(contrast, 1))
    return replace(coarse, data=shading.clip(shading[inside].min(), shading[inside].max()))


def _in_pixels(found: Preparation, scan: Volume, spaced: Volume) -> Preparation:
    """Take what was found at an assumed spacing back to the plain images' own coordinates."""
    back = scan.affine @ np.linalg.inv(spaced.affine)

    def unspaced(volume: Volume) -> Volume:
        return Volume(volume.data, back @ volume.affine)

    fields = {contrast: unspaced(bias) for contrast, bias in found.bias_fields.items()}
    return replace(found, brain=found.brain and unspaced(found.brain), bias_fields=fields)


def _flagged(found: Preparation, flag: Flag, note: str) -> Preparation:
    flags = tuple(dict.fromkeys((*found.flags, flag)))
    return replace(found, flags=flags, notes=(*found.notes, note))


def _share_an_outline(view: Volume, main: Volume) -> bool:
    """Tell whether one mask stripped both scans, which shows cheaply that they are aligned."""
    return same_grid(view, main) and np.mean((view.data > 0) != (main.data > 0)) < 1e-3


def _is_deep(view: Volume) -> bool:
    extent_mm = view.spacing_mm * view.data.shape
    return extent_mm.min() >= THINNEST_HEAD_MM and min(view.data.shape) > 3
