"""How a run's, an outside or an edited mask relates to a dataset's label schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box
from labelpond.segmentation.schema import Label, LabelSchema, Region

NOT_TUMOUR = {"csf", "grey matter", "white matter"}
OUTLINE_VALUE = 255  # beside other labels, so that no tool takes an outline for label 1


@dataclass(frozen=True)
class ScoredRegion:
    """One region, as it is found in the mask under test and in the reference."""

    in_mask: Region
    in_reference: Region | None  # None if references cannot show it, so that it has only a volume


@dataclass(frozen=True)
class Relation:
    masks: LabelSchema
    references: LabelSchema

    @cached_property
    def counterparts(self) -> dict[int, frozenset[int]]:
        """Map each value of the masks to the references' values that it stands for, if any.

        Labels are paired by meaning or name. Those that remain are paired by value if all of
        them can be, and no two known meanings clash. An outline stands for every part of a tumour.
        """
        theirs = self.references.labels
        pairs = {own.value: _same_as(own, theirs) for own in self.masks.labels}
        taken = {value for values in pairs.values() for value in values}
        free = {label.value: label for label in theirs if label.value not in taken}
        unpaired = [own for own in self.masks.labels if not pairs[own.value]]
        if all(own.value in free and not _clash(own, free[own.value]) for own in unpaired):
            pairs |= {own.value: frozenset([own.value]) for own in unpaired}
        return pairs

    def scored_regions(self) -> list[ScoredRegion]:
        """List the references' regions that the masks can show, then any others of their own.

        An own region is left out if the references could show it, but their schema has others.
        """
        shared = [
            ScoredRegion(in_mask, region)
            for region in self.references.regions
            if (in_mask := self._translated(region))
        ]
        names = {each.in_mask.name for each in shared}
        back = Relation(self.references, self.masks)
        own = [ScoredRegion(region, back._translated(region)) for region in self.masks.regions]
        if not shared and not any(each.in_reference for each in own):
            shared = self._wholes()
        if shared:
            own = [each for each in own if not each.in_reference and each.in_mask.name not in names]
        return shared + own

    def convert(
        self, mask: np.ndarray, reference: np.ndarray | None, spacing_mm: np.ndarray
    ) -> np.ndarray:
        """Return the mask in the references' values. `reference` is the case's own, on its grid.

        Outlined voxels take the label of the nearest labelled voxel of `reference`, so that
        correcting a whole tumour's outline keeps its core. Raises `InputError` if the mask holds
        a label that the references lack, or an outline that there is nothing to divide by.
        """
        converted = np.zeros_like(mask, np.min_scalar_type(max(self.references.values, default=0)))
        for label in self.masks.labels:
            voxels, values = mask == label.value, self.counterparts[label.value]
            if not voxels.any():
                continue
            if not values:
                raise InputError(f"The dataset's masks have no label for “{label.name}”.")
            if len(values) == 1:
                converted[voxels] = min(values)
                continue
            if reference is None or not (parts := np.isin(reference, list(values))).any():
                raise InputError(
                    f"Part of this mask is only outlined as “{label.name}”, and the dataset's "
                    "masks tell a tumour's parts apart. This case has none to divide it by, so "
                    "give the outline a label in the editor."
                )
            converted[voxels] = nearest_labels(voxels, reference * parts, spacing_mm)
        return converted

    def joined(self) -> tuple[LabelSchema, dict[int, int]]:
        """Return a schema in which to show and edit the masks, and their values' places in it.

        That is the references' schema, with a spare value for an outline. Masks whose labels have
        no places of their own there keep their schema.
        """
        theirs, places, added = self.references, {}, []
        for label in self.masks.labels:
            values = self.counterparts[label.value]
            if len(values) == 1:
                places[label.value] = min(values)
            elif values:
                places[label.value] = max(OUTLINE_VALUE, max(theirs.values) + 1)
                added.append(replace(label, value=places[label.value], name=_outline_name(theirs)))
        if len(set(places.values())) < len(self.masks.labels):
            return self.masks, {value: value for value in self.masks.values}
        return LabelSchema(labels=(*added, *theirs.labels), regions=theirs.regions), places

    def _wholes(self) -> list[ScoredRegion]:
        """List the regions of all labels that can be scored.

        Labels with no known meaning can still be compared, all together, with a whole tumour.
        """
        is_tumour = not any(label.meaning in NOT_TUMOUR for label in self.masks.labels)
        if not is_tumour or any(label.meaning for label in self.references.labels):
            return []
        wholes = [region for region in self.references.regions if region.labels is None]
        return [ScoredRegion(region, region) for region in wholes]

    def _translated(self, region: Region) -> Region | None:
        """Put a region of the references in the masks' values.

        The result is None if the masks cannot show it.
        """
        wanted = self.references.values_of(region)
        inside = [own for own, theirs in self.counterparts.items() if theirs & wanted]
        if not inside or any(self.counterparts[own] - wanted for own in inside):
            return None
        return Region(region.name, None if set(inside) == self.masks.values else tuple(inside))


def nearest_labels(voxels: np.ndarray, labels: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """Return for each true element of `voxels` the nearest non-zero value of `labels`.

    There must be at least one such value.
    """
    box = bounding_box(voxels | (labels != 0))
    nearest = ndimage.distance_transform_edt(
        labels[box] == 0, spacing_mm, return_distances=False, return_indices=True
    )
    return labels[box][tuple(nearest[:, voxels[box]])]


def relabel(mask: np.ndarray, mapping: Mapping[int, int]) -> np.ndarray:
    """Return the mask with new values. Those that `mapping` lacks become background."""
    labels = np.zeros_like(mask, np.min_scalar_type(max(mapping.values(), default=0)))
    for old, new in mapping.items():
        labels[mask == old] = new
    return labels


def _same_as(own: Label, others: Sequence[Label]) -> frozenset[int]:
    if same := [each.value for each in others if own.meaning and each.meaning == own.meaning]:
        return frozenset(same)
    if own.meaning == "outline":
        return frozenset(each.value for each in others if each.meaning not in NOT_TUMOUR)
    named = [each for each in others if each.name.casefold() == own.name.casefold()]
    if same := [each.value for each in named if not _clash(own, each)]:
        return frozenset(same)
    outlines = [each.value for each in others if each.meaning == "outline"]
    return frozenset(() if own.meaning in NOT_TUMOUR else outlines)


def _outline_name(schema: LabelSchema) -> str:
    is_taken = any(label.name.casefold() == "whole tumour" for label in schema.labels)
    return "undivided outline" if is_taken else "whole tumour"


def _clash(one: Label, other: Label) -> bool:
    return bool(one.meaning and other.meaning) and one.meaning != other.meaning
