"""Concepts, with their parents and synonyms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from labelpond.annotation.spelling import folded

PATH_SEPARATOR = "|"

ConceptPath = tuple[str, ...]  # the names from a root down to a concept


@dataclass(frozen=True, slots=True)
class Concept:
    name: str  # no sibling has it, but a concept elsewhere in the tree may
    parent: int | None = None  # a column of the same tree
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConceptTree:
    """A tree holds one concept for each column of the labels. A child implies its parents."""

    concepts: tuple[Concept, ...] = ()

    @classmethod
    def flat(cls, names: Iterable[str]) -> "ConceptTree":
        return cls(tuple(map(Concept, names)))

    @classmethod
    def of_paths(cls, paths: Iterable[Sequence[str]]) -> "ConceptTree":
        """Build the tree that holds these paths and their ancestors, in the order of first use.

        Spellings that differ only as `folded` allows are one concept, which keeps the first.
        """
        concepts: list[Concept] = []
        columns: dict[tuple[int | None, str], int] = {}
        for path in paths:
            parent = None
            for name in path:
                column = columns.setdefault((parent, folded(name)), len(concepts))
                if column == len(concepts):
                    concepts.append(Concept(name, parent))
                parent = column
        return cls(tuple(concepts))

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def is_flat(self) -> bool:
        return all(concept.parent is None for concept in self.concepts)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """Return each concept's name or, where another concept shares that, its path."""
        if self.is_flat:
            return tuple(concept.name for concept in self.concepts)
        keys = [folded(concept.name) for concept in self.concepts]
        uses = Counter(keys)
        return tuple(
            self.concepts[column].name if uses[key] == 1 else PATH_SEPARATOR.join(self.path(column))
            for column, key in enumerate(keys)
        )

    @cached_property
    def path_names(self) -> tuple[str, ...]:
        """Return the concepts as label files write them, such as `animal|bird|crane`."""
        return tuple(PATH_SEPARATOR.join(self.path(column)) for column in range(len(self)))

    def ancestors(self, column: int) -> list[int]:
        """List the columns above a concept, from its parent up to its root."""
        above = []
        while (parent := self.concepts[column].parent) is not None:
            above.append(column := parent)
        return above

    def path(self, column: int) -> ConceptPath:
        columns = [*reversed(self.ancestors(column)), column]
        return tuple(self.concepts[each].name for each in columns)

    def child(self, parent: int | None, name: str) -> int | None:
        """Find the child of `parent` (or the root, for None) that has this name or synonym."""
        return self._children.get((parent, folded(name)))

    def at(self, path: Sequence[str]) -> int | None:
        """Find the concept at the end of a path that starts at a root."""
        column = None
        for name in path:
            if (column := self.child(column, name)) is None:
                return None
        return column

    @cached_property
    def _children(self) -> dict[tuple[int | None, str], int]:
        numbered = list(enumerate(self.concepts))
        by_synonym = {
            (concept.parent, folded(synonym)): column
            for column, concept in numbered
            for synonym in concept.synonyms
        }
        return by_synonym | {(each.parent, folded(each.name)): column for column, each in numbered}
