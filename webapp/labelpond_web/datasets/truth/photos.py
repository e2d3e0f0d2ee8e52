"""All that is known about a dataset's photos. A patch has the same form, with only what changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond_web.datasets.truth.cells import (
    Source,
    answers_in,
    cell_keys,
    concepts_in,
    packed,
    slots_in,
    sources_in,
)
from labelpond_web.datasets.truth.photo_labels import PhotoLabels
from labelpond_web.datasets.truth.sorted_map import SortedMap, distinct
from labelpond_web.datasets.truth.vocabulary import ConceptRecord, Vocabulary

MAPS = ("photos", "sides", "scopes", "cells", "defaults")


@dataclass(frozen=True, eq=False)
class PhotoTruth:
    """Each photo has a slot, which it keeps when its file is replaced and when it is removed.

    A scope is a set of concepts that a photo was asked about, such as those of one table. Its
    defaults answer for the cells that are not stated. Scope 0 has none.
    """

    photos: SortedMap = field(default_factory=SortedMap)  # slot: photo's id, negative if removed
    sides: SortedMap = field(default_factory=SortedMap)  # slot: `Split`
    scopes: SortedMap = field(default_factory=SortedMap)  # slot: scope
    cells: SortedMap = field(default_factory=SortedMap)  # slot and concept: answer and source
    defaults: SortedMap = field(default_factory=SortedMap)  # scope and concept: NO or ABSENT
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @classmethod
    def of(cls, labels: Labels, sides: np.ndarray) -> "PhotoTruth":
        """Record what files say. A photo's slot is its row, and a concept's id is its column."""
        slots, stated = np.arange(len(labels)), labels.stated.tocoo()
        scopes, columns = np.nonzero(labels.defaults > Answer.UNKNOWN)
        records = (ConceptRecord(each.name, each.parent) for each in labels.tree.concepts)
        is_labelled = labels.split != Split.UNLABELLED
        return cls(
            SortedMap(slots, slots + 1),
            SortedMap(slots, sides),
            SortedMap(slots, np.where(is_labelled, labels.default_rows + 1, 0).astype(np.int32)),
            SortedMap.of(cell_keys(stated.row, stated.col), packed(stated.data, Source.IMPORT)),
            SortedMap(
                cell_keys(scopes + 1, columns), labels.defaults[scopes, columns].astype("u1")
            ),
            Vocabulary(dict(enumerate(records))),
        )

    @classmethod
    def joined(cls, patches: Sequence["PhotoTruth"]) -> "PhotoTruth":
        """Make one patch that does what these do, one after another."""
        maps = (SortedMap.joined([getattr(each, name) for each in patches]) for name in MAPS)
        records = {key: new for each in patches for key, new in each.vocabulary.records.items()}
        return cls(**dict(zip(MAPS, maps, strict=True)), vocabulary=Vocabulary(records))

    @property
    def size(self) -> int:
        return sum(len(getattr(self, name)) for name in MAPS) + len(self.vocabulary.records)

    def updated(self, patch: "PhotoTruth") -> "PhotoTruth":
        maps = {name: getattr(self, name).updated(getattr(patch, name)) for name in MAPS}
        return PhotoTruth(**maps, vocabulary=self.vocabulary.updated(patch.vocabulary.records))

    def differing_from(self, truth: "PhotoTruth") -> "PhotoTruth":
        """Leave out of this patch what is so already."""
        maps = {name: getattr(self, name).differing_from(getattr(truth, name)) for name in MAPS}
        known = truth.vocabulary.records
        records = {
            key: new for key, new in self.vocabulary.records.items() if new != known.get(key)
        }
        return PhotoTruth(**maps, vocabulary=Vocabulary(records))

    def touched_slots(self) -> np.ndarray:
        own = (self.photos.keys, self.sides.keys, self.scopes.keys, slots_in(self.cells.keys))
        return distinct(*own)

    def slots_of(self, photo_ids: ArrayLike) -> np.ndarray:
        """Give the slot of each of these photos, or -1 for one that is not held."""
        return self._slot_numbers.get(photo_ids).astype(np.int64) - 1

    @cached_property
    def _slot_numbers(self) -> SortedMap:
        held = self.photos.where(self.photos.values > 0)
        return SortedMap.of(held.values, held.keys + 1)

    def answers_at(self, keys: np.ndarray) -> np.ndarray:
        """Give each cell's stated or default answer, with no regard to merges or to the tree."""
        stated = answers_in(self.cells.get(keys))
        return np.where(stated, stated, self.defaults_at(keys))

    def defaults_at(self, keys: np.ndarray) -> np.ndarray:
        scoped = cell_keys(self.scopes.get(slots_in(keys)), concepts_in(keys))
        return self.defaults.get(scoped).clip(min=int(Answer.UNKNOWN))

    def default_rows(self, concepts: int) -> np.ndarray:
        """Give `defaults` as a dense array, scopes by concepts."""
        scopes, columns = slots_in(self.defaults.keys), concepts_in(self.defaults.keys)
        count = max(scopes.max(initial=0), self.scopes.values.max(initial=0)) + 1
        rows = np.full((count, concepts), Answer.UNKNOWN, np.int8)
        rows[scopes, columns] = self.defaults.values
        return rows

    def renumbered(self, new_ids: np.ndarray) -> "PhotoTruth":
        """Give each concept a new id, or -1 to leave it out. Concepts that share one are merged."""
        if np.array_equal(new_ids, np.arange(len(new_ids))):
            return self
        cells, defaults = (_renumbered(each, new_ids) for each in (self.cells, self.defaults))
        return replace(self, cells=cells, defaults=defaults)

    @cached_property
    def merged(self) -> "PhotoTruth":
        """Return this truth with the answers of merged concepts under their targets' ids."""
        return self.renumbered(self.vocabulary.targets)

    @cached_property
    def split(self) -> np.ndarray:
        """Return a `Split` for each slot. A photo with answers and no side is for training."""
        slots = self.photos.keys
        is_labelled = self.scopes.get(slots) != 0
        is_labelled[slots_in(self.cells.keys[answers_in(self.cells.values) > Answer.UNKNOWN])] = (
            True
        )
        return self.sides.get(slots).clip(min=int(Split.TRAIN)).astype(np.uint8) * is_labelled

    def counts(self) -> dict[str, int]:
        by_split = np.bincount(self.split[self.photos.values > 0], minlength=len(Split)).tolist()
        return {
            "photos": sum(by_split),
            "concepts": len(self.vocabulary.ids),
            "train": by_split[Split.TRAIN],
            "test": by_split[Split.TEST],
            "unlabelled": by_split[Split.UNLABELLED],
        }

    @cached_property
    def photo_labels(self) -> PhotoLabels:
        shown, tree = self.renumbered(self.vocabulary.columns), self.vocabulary.tree
        cells = shown.cells.where(shown.cells.values != 0)
        starts = cells.keys.searchsorted(cell_keys(np.arange(len(self.photos) + 1), 0))
        places = concepts_in(cells.keys).astype(np.int32), starts.astype(np.int32)
        held = np.flatnonzero(self.photos.values > 0)

        def matrix(values: np.ndarray) -> sparse.csr_array:
            whole = sparse.csr_array((values.view(np.int8), *places), (len(self.photos), len(tree)))
            return whole if len(held) == len(self.photos) else whole[held]

        stated, defaults = matrix(answers_in(cells.values)), shown.default_rows(len(tree))
        labels = Labels(tree, stated, self.split[held], defaults, self.scopes.get(held))
        photo_ids = self.photos.values[held].astype(np.int64)
        return PhotoLabels(photo_ids, labels, matrix(sources_in(cells.values)), self.vocabulary)


def _renumbered(cells: SortedMap, new_ids: np.ndarray) -> SortedMap:
    """Move the cells to new concept ids.

    Where several cells become one, the greatest answer wins, so a yes outranks a no.
    """
    order = np.argsort(cells.values, kind="stable")
    concepts = new_ids[concepts_in(cells.keys[order])]
    kept = order[concepts >= 0]
    keys = cell_keys(slots_in(cells.keys[kept]), concepts[concepts >= 0])
    return SortedMap.of(keys, cells.values[kept])
