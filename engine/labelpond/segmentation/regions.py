"""The parts of a mask that are scored on their own."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Region:
    name: str
    labels: tuple[int, ...] | None = None  # None for every label but the background
    undivided: bool = False  # the mask under test is all this region, whatever its labels

    def of(self, mask: np.ndarray) -> np.ndarray:
        if self.labels is None:
            return mask != 0
        inside = np.zeros_like(mask, bool)
        for label in self.labels:  # for a few labels, many times faster than np.isin
            inside |= mask == label
        return inside

    def found_in(self, mask: np.ndarray) -> np.ndarray:
        return mask != 0 if self.undivided else self.of(mask)


Regions = tuple[Region, ...]  # the headline one first

WHOLE_TUMOUR = (Region("whole tumour"),)
BRATS = (*WHOLE_TUMOUR, Region("tumour core", (1, 4)), Region("enhancing tumour", (4,)))
TISSUE = (Region("grey matter", (2,)), Region("white matter", (3,)), Region("CSF", (1,)))


def named_regions(pairs: Iterable[tuple[str, Iterable[int]]]) -> Regions:
    """From `[name, [label, ...]]` pairs, as a dataset keeps them."""
    return tuple(Region(name, tuple(labels)) for name, labels in pairs)


def built_in_regions(labels: Collection[int]) -> Regions:
    """The regions of a set of masks that between them hold these labels."""
    used = sorted(set(labels) - {0})
    if len(used) <= 1:
        return WHOLE_TUMOUR
    if 4 in used and set(used) <= {1, 2, 4}:
        return BRATS
    return (Region("all labels"), *(Region(f"label {label}", (label,)) for label in used))


def regions_to_score(own: Regions, named: Sequence[Region]) -> Regions:
    """A dataset's `named` regions, as far as masks with their `own` regions can tell them apart.

    An undivided tumour is compared with the named region that holds all the others, if any does.
    """
    if own != WHOLE_TUMOUR or not named:
        return tuple(named) or own
    every = {label for region in named for label in region.labels or ()}
    widest = [region for region in named if every <= set(region.labels or every)]
    return (replace(widest[0], undivided=True),) if widest else own
