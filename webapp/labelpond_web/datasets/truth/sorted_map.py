"""A dictionary of integers held in two arrays, so that millions of entries change at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class SortedMap:
    """A missing key reads as 0. A stored 0 matters in a patch, where it clears the key."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # rising
    values: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))

    @classmethod
    def of(cls, keys: ArrayLike, values: ArrayLike) -> "SortedMap":
        """Of several values for one key, the last counts. One value may stand for all the keys."""
        keys = np.asarray(keys, np.int64)
        order = np.argsort(keys, kind="stable")
        is_last = np.diff(keys[order], append=-1) != 0
        return cls(keys[order[is_last]], np.broadcast_to(values, keys.shape)[order[is_last]])

    @classmethod
    def joined(cls, maps: Sequence["SortedMap"]) -> "SortedMap":
        """Join the maps, so that later ones override earlier ones."""
        filled = [each for each in maps if len(each)]
        if len(filled) < 2:
            return filled[0] if filled else cls()
        keys, values = zip(*((each.keys, each.values) for each in filled), strict=True)
        return cls.of(np.concatenate(keys), np.concatenate(values))

    def __len__(self) -> int:
        return len(self.keys)

    def get(self, keys: ArrayLike) -> np.ndarray:
        if not len(self):
            return np.zeros(np.shape(keys), self.values.dtype)
        # Slots and ids mostly have no gaps, and subtracting is ten times quicker than searching.
        has_gaps = self.keys[-1] - self.keys[0] >= len(self)
        found = self.keys.searchsorted(keys) if has_gaps else np.asarray(keys, int) - self.keys[0]
        places = found.clip(0, len(self) - 1)
        return self.values[places] * (self.keys[places] == keys)

    def where(self, chosen: np.ndarray | slice) -> "SortedMap":
        return SortedMap(self.keys[chosen], self.values[chosen])

    def between(self, start: int, stop: int) -> "SortedMap":
        return self.where(slice(*self.keys.searchsorted([start, stop])))

    def updated(self, patch: "SortedMap") -> "SortedMap":
        if not (len(self) and len(patch)):
            return patch if len(patch) else self
        places = self.keys.searchsorted(patch.keys)
        is_new = self.keys[places.clip(max=len(self) - 1)] != patch.keys
        values = self.values.astype(np.result_type(self.values, patch.values))
        values[places[~is_new]] = patch.values[~is_new]
        if not is_new.any():
            return SortedMap(self.keys, values)
        return SortedMap(
            np.insert(self.keys, places[is_new], patch.keys[is_new]),
            np.insert(values, places[is_new], patch.values[is_new]),
        )

    def differing_from(self, other: "SortedMap") -> "SortedMap":
        return self.where(self.values != other.get(self.keys))

    def at(self, keys: np.ndarray) -> "SortedMap":
        """Give each of these rising keys its value here, with 0 for a missing one."""
        return SortedMap(keys, self.get(keys))


def distinct(*arrays: np.ndarray) -> np.ndarray:
    """Give the rising values in these arrays. On sorted runs it is far quicker than `np.unique`."""
    values = np.sort(np.concatenate(arrays), kind="stable")
    return values[np.diff(values, prepend=-1) != 0]
