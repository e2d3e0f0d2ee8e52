"""What the values of a mask mean, and which parts of it are scored on their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from labelpond.segmentation.outcome import Record

# What a label shows, where Labelpond's methods know it. Labels with one meaning are the same
# thing in any two schemas, whatever their values and names.
Meaning = Literal[
    "", "outline", "necrosis", "oedema", "enhancing", "csf", "grey matter", "white matter"
]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Value = Annotated[int, Field(ge=1, le=65535)]


@dataclass(frozen=True)
class Label:
    """One value of a mask. An outline is a whole tumour whose parts are not told apart."""

    value: Value
    name: Name
    colour: Annotated[str, StringConstraints(pattern="^#[0-9a-f]{6}$")]
    meaning: Meaning = ""


@dataclass(frozen=True)
class Region:
    """The voxels that have one of these values, or with `labels=None` any value but 0."""

    name: Name
    labels: Annotated[tuple[Value, ...], Field(min_length=1)] | None = None

    def of(self, mask: np.ndarray) -> np.ndarray:
        if self.labels is None:
            return mask != 0
        inside = np.zeros_like(mask, bool)
        for label in self.labels:  # for a few labels, many times faster than np.isin
            inside |= mask == label
        return inside


class LabelSchema(Record):
    """The labels of a set of masks, and their regions with the headline one first.

    A schema with no labels says nothing about the values, as for a dataset that has no masks.
    """

    labels: tuple[Label, ...] = ()
    regions: tuple[Region, ...] = ()

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        distinct: dict[str, Sequence[object]] = {
            "two labels have the same value": [label.value for label in self.labels],
            "two labels have the same name": [label.name.casefold() for label in self.labels],
            "two labels mean the same": [label.meaning for label in self.labels if label.meaning],
            "two regions have the same name": [region.name.casefold() for region in self.regions],
        }
        for fault, keys in distinct.items():
            if len(set(keys)) < len(keys):
                raise ValueError(fault)
        return self

    @property
    def values(self) -> frozenset[int]:
        return frozenset(label.value for label in self.labels)

    @property
    def colours(self) -> dict[int, str]:
        return {label.value: label.colour for label in self.labels}

    @property
    def is_outline(self) -> bool:
        return [label.meaning for label in self.labels] == ["outline"]

    def values_of(self, region: Region) -> frozenset[int]:
        return self.values if region.labels is None else frozenset(region.labels)

    def with_regions(self, regions: Iterable[Region]) -> "LabelSchema":
        """Return this schema with other regions, or unchanged if there are none."""
        return LabelSchema(labels=self.labels, regions=tuple(regions) or self.regions)


UNSTATED = LabelSchema()
