"""A dataset's concepts by their ids, with those that were merged or dropped."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelpond.annotation.concepts import Concept, ConceptTree
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError


class ConceptRecord(NamedTuple):
    name: str
    parent: int | None = None
    synonyms: tuple[str, ...] = ()
    former_parents: tuple[int | None, ...] = ()  # under which files may still name it
    merged_into: int | None = None
    is_dropped: bool = False


# None stands for a concept whose making was undone. Its id is not used again.
Records = Mapping[int, ConceptRecord | None]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Answers stay under the id that they were given for, so no edit here rewrites any."""

    records: Records = field(default_factory=dict)

    def __getitem__(self, concept_id: int) -> ConceptRecord:
        record = self.records[concept_id]
        assert record is not None
        return record

    def updated(self, records: Records) -> "Vocabulary":
        """The index of names is carried over, since making it anew is most of an edit's cost."""
        if not records:
            return self
        updated = Vocabulary({**self.records, **records})
        if "_ids_by_name" in vars(self):
            vars(updated)["_ids_by_name"] = _indexed(records, self._ids_by_name)
        return updated

    @cached_property
    def next_id(self) -> int:
        return max(self.records, default=-1) + 1

    @cached_property
    def ids(self) -> list[int]:
        """Return the concepts in use, in the order of the labels' columns."""
        return sorted(
            concept_id
            for concept_id, record in self.records.items()
            if record and record.merged_into is None and not record.is_dropped
        )

    @cached_property
    def merged(self) -> dict[int, int]:
        """Map each merged concept to the one that now stands for it."""
        into = {
            concept_id: record.merged_into
            for concept_id, record in self.records.items()
            if record and record.merged_into is not None
        }
        targets = {}
        for concept_id in into:
            chain = [concept_id]
            while chain[-1] in into:
                if into[chain[-1]] in chain:  # an old merge is being done again
                    raise InputError(
                        f"“{self[concept_id].name}” has been merged the other way since."
                    )
                chain.append(into[chain[-1]])
            targets[concept_id] = chain[-1]
        return targets

    def target(self, concept_id: int | None) -> int | None:
        return None if concept_id is None else self.merged.get(concept_id, concept_id)

    @cached_property
    def targets(self) -> np.ndarray:
        targets = np.arange(self.next_id)
        targets[list(self.merged)] = list(self.merged.values())
        return targets

    @cached_property
    def columns(self) -> np.ndarray:
        """Give each id its column in the labels, or -1 if it is dropped."""
        columns = np.full(self.next_id, -1)
        columns[self.ids] = np.arange(len(self.ids))
        return columns[self.targets]

    def is_in_use(self, concept_id: int | None) -> bool:
        is_known = concept_id is not None and 0 <= concept_id < self.next_id
        return is_known and bool(self.columns[concept_id] >= 0)

    def parent(self, concept_id: int) -> int | None:
        """Return a concept's parent. The children of a dropped concept belong to its parent."""
        parent, passed = self.target(self[concept_id].parent), {concept_id}
        while parent is not None and not self.is_in_use(parent):
            if parent in passed or not self.records[parent]:
                return None
            passed.add(parent)
            parent = self.target(self[parent].parent)
        return parent

    @cached_property
    def parents(self) -> dict[int, int]:
        """Map each concept in use that has a parent to that parent."""
        nested = (key for key, own in self.records.items() if own and own.parent is not None)
        in_use = (each for each in nested if self.is_in_use(each) and each not in self.merged)
        return {each: parent for each in in_use if (parent := self.parent(each)) is not None}

    def ancestors(self, concept_id: int) -> list[int]:
        above = []
        while concept_id in self.parents:
            above.append(concept_id := self.parents[concept_id])
        return above

    def title(self, concept_id: int) -> str:
        if self.is_in_use(concept_id):
            return self.tree.titles[self.columns[concept_id]]
        return self[concept_id].name

    @cached_property
    def tree(self) -> ConceptTree:
        merged_names: dict[int, list[str]] = defaultdict(list)
        for concept_id, target in self.merged.items():
            merged_names[target] += [self[concept_id].name, *self[concept_id].synonyms]
        columns, concepts = self.columns.tolist(), []
        for concept_id in self.ids:
            name, synonyms = self[concept_id].name, self[concept_id].synonyms
            parent = self.parents.get(concept_id)
            if concept_id in merged_names:
                synonyms = other_names([*synonyms, *merged_names[concept_id]], name)
            concepts.append(Concept(name, None if parent is None else columns[parent], synonyms))
        return ConceptTree(tuple(concepts))

    def ids_named(self, name: str) -> list[int]:
        """List the concepts that have this name, and then those that have it as a synonym."""
        key, by_name, by_synonym = folded(name), [], []
        for concept_id in sorted(set(self._ids_by_name.get(key, ()))):
            if record := self.records[concept_id]:
                if folded(record.name) == key:
                    by_name.append(concept_id)
                elif key in map(folded, record.synonyms):
                    by_synonym.append(concept_id)
        return by_name + by_synonym

    @cached_property
    def _ids_by_name(self) -> dict[str, tuple[int, ...]]:
        """Under each folded name are the concepts that have it, and perhaps some that had it."""
        return _indexed(self.records, {})

    def check(self) -> None:
        """Refuse a tree with a loop, or with two concepts of one name under one parent."""
        for concept_id in self.parents:
            passed, above = set(), concept_id
            while above in self.parents:
                if above in passed:
                    raise InputError(f"“{self[above].name}” cannot be placed under itself.")
                passed.add(above)
                above = self.parents[above]
        for key in (key for key, ids in self._ids_by_name.items() if len(ids) > 1):
            own = [each for each in self.ids_named(key) if folded(self[each].name) == key]
            own = [each for each in own if self.is_in_use(each) and each not in self.merged]
            if len(set(map(self.parents.get, own))) < len(own):
                name = self[own[0]].name
                raise InputError(f"Two concepts side by side would be named “{name}”. Merge them.")


def _indexed(records: Records, index: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
    index = dict(index)
    for concept_id, record in records.items():
        for key in map(folded, (record.name, *record.synonyms) if record else ()):
            index[key] = (*index.get(key, ()), concept_id)
    return index


def other_names(names: Iterable[str], own_name: str) -> tuple[str, ...]:
    """Keep one spelling of each name but `own_name`."""
    by_key = {folded(name): name for name in names}
    return tuple(name for key, name in by_key.items() if key != folded(own_name))
