"""A dataset's concepts by their ids, with those that were merged or dropped."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from labelpond.annotation import spelling
from labelpond.annotation.concepts import Concept, ConceptTree
from labelpond.errors import InputError

# Each edit looks at every name again.
folded = lru_cache(maxsize=200_000)(spelling.folded)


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
        return Vocabulary({**self.records, **records}) if records else self

    @cached_property
    def next_id(self) -> int:
        return max(self.records, default=-1) + 1

    @cached_property
    def ids(self) -> list[int]:
        """These are the concepts in use, in the order of the labels' columns."""
        return sorted(
            concept_id
            for concept_id, record in self.records.items()
            if record and record.merged_into is None and not record.is_dropped
        )

    @cached_property
    def merged(self) -> dict[int, int]:
        """This maps each merged concept to the one that now stands for it."""
        targets = {}
        merged = (
            pair for pair in self.records.items() if pair[1] and pair[1].merged_into is not None
        )
        for concept_id, record in merged:
            passed = set()
            while record and record.merged_into is not None:
                if record.merged_into in passed:  # an old merge is being done again
                    raise InputError(f"“{record.name}” has been merged the other way since.")
                passed.add(record.merged_into)
                targets[concept_id] = record.merged_into
                record = self.records[record.merged_into]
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
        """This gives each id its column in the labels, or -1 if it is dropped."""
        columns = np.full(self.next_id, -1)
        columns[self.ids] = np.arange(len(self.ids))
        return columns[self.targets]

    def is_in_use(self, concept_id: int | None) -> bool:
        is_known = concept_id is not None and 0 <= concept_id < self.next_id
        return is_known and bool(self.columns[concept_id] >= 0)

    def parent(self, concept_id: int) -> int | None:
        """The children of a dropped concept belong to its parent."""
        parent, passed = self.target(self[concept_id].parent), {concept_id}
        while parent is not None and not self.is_in_use(parent):
            if parent in passed or not self.records[parent]:
                return None
            passed.add(parent)
            parent = self.target(self[parent].parent)
        return parent

    @cached_property
    def parents(self) -> dict[int, int]:
        """This maps each concept in use that has a parent to it."""
        nested = (each for each in self.ids if self[each].parent is not None)
        return {each: parent for each in nested if (parent := self.parent(each)) is not None}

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

    @cached_property
    def ids_by_name(self) -> dict[str, list[int]]:
        """Under each folded name come the concepts that have it, and then its synonyms'."""
        found = defaultdict(list)
        existing = [(key, record) for key, record in self.records.items() if record]
        for concept_id, record in existing:
            found[folded(record.name)].append(concept_id)
        for concept_id, record in existing:
            for synonym in record.synonyms:
                found[folded(synonym)].append(concept_id)
        return dict(found)

    def check(self) -> None:
        """Refuse a tree with a loop, or with two concepts of one name under one parent."""
        for concept_id in self.parents:
            passed, above = set(), concept_id
            while above in self.parents:
                if above in passed:
                    raise InputError(f"“{self[above].name}” cannot be placed under itself.")
                passed.add(above)
                above = self.parents[above]
        places = set()
        for concept_id in self.ids:
            name = self[concept_id].name
            if (place := (self.parents.get(concept_id), folded(name))) in places:
                raise InputError(f"Two concepts side by side would be named “{name}”. Merge them.")
            places.add(place)


def other_names(names: Iterable[str], own_name: str) -> tuple[str, ...]:
    """Keep one spelling of each name but `own_name`."""
    by_key = {folded(name): name for name in names}
    return tuple(name for key, name in by_key.items() if key != folded(own_name))
