"""Correcting a mask by clicks, from a script or a notebook."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nibabel
import numpy as np
from nibabel.affines import apply_affine
from nibabel.spatialimages import SpatialImage

from labelpond.editing.appearance import Appearance
from labelpond.editing.mask import EditedMask, Values
from labelpond.editing.prompts import Prompt, apply_prompt
from labelpond.errors import InputError
from labelpond.public.paths import existing
from labelpond.public.scan_inputs import NO_GEOMETRY, cases_in
from labelpond.segmentation.grids import resample, same_grid
from labelpond.segmentation.known_schemas import BRATS, OUTLINE, outline_with, schema_of_values
from labelpond.segmentation.label_names import with_values
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.reading import VolumeSource, load_case
from labelpond.segmentation.reading.cases import read_labels
from labelpond.segmentation.reading.formats.nifti import image_of
from labelpond.segmentation.reading.overlap import check_mask_overlap
from labelpond.segmentation.reading.values import LARGEST_LABEL, values_in
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.volume import Volume

LabelValues = int | Sequence[int] | None


class Editor:
    """An editor corrects one case's mask in three dimensions, from clicks and scribbles.

    Parameters
    ----------
    case : path or mapping
        The folder of one case, or a mapping from contrasts to nibabel images or NIfTI files. Every
        contrast is used. A reference mask in the folder is not.
    mask : path or nibabel image, optional
        The mask to start from. By default it is empty.

    Examples
    --------
    >>> import labelpond
    >>> editor = labelpond.Editor("scans/phantom_01")
    >>> editor.click((30, -10, 6))
    >>> editor.click((52, -10, 6), include=False)
    >>> editor.undo()
    >>> editor.mask.to_filename("corrected.nii.gz")
    """

    def __init__(self, case: Any, mask: Any = None) -> None:
        with TemporaryDirectory() as scratch:
            cases, _ = cases_in(case, Path(scratch, "scans"))
            if len(cases) > 1:
                raise InputError(f"An Editor takes one case, but {case} holds {len(cases)}.")
            loaded = load_case(replace(cases[0], mask=None))
            given = None if mask is None else _read_mask(mask, Path(scratch, "mask.nii"))
        scans = loaded.scans
        own = (name for name, scan in scans.items() if given and same_grid(given, scan))
        contrast = next(own, next(iter(scans)))
        scan = scans[contrast]
        labels = np.zeros_like(scan.data, np.uint16)
        if given:
            if not same_grid(given, scan):
                check_mask_overlap(given, scan)
            labels[:] = resample(given, scan, labels=True).data
        self._mask = replace(scan, data=labels)
        self._values = frozenset(values_in(labels))
        prepared = prepare(scans, loaded.brain)
        self._appearance = Appearance.of(prepared, contrast)
        if not self._values:
            self._appearance = self._appearance.with_proposal(prepared, contrast)
        self._history: list[tuple[Prompt, tuple[np.ndarray, ...], np.ndarray]] = []

    @property
    def mask(self) -> nibabel.Nifti1Image:
        """Return a copy of the mask, on its own scan's grid, or else on the main scan's."""
        labels = self._mask.data
        return image_of(replace(self._mask, data=labels.astype(np.min_scalar_type(labels.max()))))

    def click(
        self, point: Sequence[float], include: bool = True, label: LabelValues = None
    ) -> None:
        """Add the region around a point to the mask, or remove it.

        Parameters
        ----------
        point : (x, y, z)
            In the mask's world coordinates: millimetres, RAS. The middle of an error works best.
        include : bool
            Whether the point should have the label, or should not.
        label : int or sequence of int, optional
            The label to correct, or several that form a region, such as (1, 4) for a tumour's
            core. By default it is the whole mask.
        """
        self.scribble([point], include, label)

    def scribble(
        self, points: Sequence[Sequence[float]], include: bool = True, label: LabelValues = None
    ) -> None:
        """Do the same for several points at once, as one step."""
        named = _values_of(label)
        earlier = [prompt for prompt, _, _ in self._history]
        schema = _schema_for(self._values, [*(prompt.values for prompt in earlier), named])
        prompt = Prompt(self._voxels_at(points), bool(include), named or schema.values)
        labels = self._mask.data
        before = labels[self._appearance.box].copy(order="K")
        apply_prompt(EditedMask(labels, schema), self._appearance, prompt, earlier)
        changed = np.nonzero(labels[self._appearance.box] != before)
        self._history.append((prompt, changed, before[changed]))

    def undo(self) -> None:
        """Take back the latest click or scribble, if there is one."""
        if self._history:
            _, changed, before = self._history.pop()
            self._mask.data[self._appearance.box][changed] = before

    def _voxels_at(self, points: Sequence[Sequence[float]]) -> np.ndarray:
        world = np.asarray(points, float)
        if world.ndim != 2 or world.shape[1] != 3 or not np.isfinite(world).all():
            raise InputError("A point is three numbers: x, y and z in millimetres.")
        voxels = apply_affine(np.linalg.inv(self._mask.affine), world)
        return np.rint(voxels.clip(-1, self._mask.data.shape)).astype(int)


def _schema_for(given: Values, asked: Sequence[Values]) -> LabelSchema:
    """Guess what the labels mean from those of the given mask, and those of the prompts so far."""
    first = given or asked[0] or OUTLINE.values
    values = first.union(*asked)
    if first == OUTLINE.values or (given and len(values) == 1):
        return with_values(outline_with(min(first)), values)
    return BRATS if values <= BRATS.values else schema_of_values(values)


def _values_of(label: LabelValues) -> Values:
    values = np.ravel([] if label is None else label).tolist()
    if not all(isinstance(value, int) and 0 < value <= LARGEST_LABEL for value in values):
        raise InputError(f"A label is a whole number from 1 to {LARGEST_LABEL:,}, not {label!r}.")
    return frozenset(values)


def _read_mask(mask: Any, spare_path: Path) -> Volume:
    if isinstance(mask, SpatialImage):
        nibabel.Nifti1Image.from_image(mask).to_filename(spare_path)
        mask = spare_path
    if not isinstance(mask, str | os.PathLike):
        raise InputError(NO_GEOMETRY)
    return read_labels(VolumeSource.of(existing(mask)))[0]
