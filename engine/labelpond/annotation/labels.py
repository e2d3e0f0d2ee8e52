"""The ground truth of a set of photos: an answer for each photo and concept, stored sparsely."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from labelpond.annotation.concepts import ConceptTree


class Split(IntEnum):
    UNLABELLED = 0
    TRAIN = 1
    TEST = 2


class Answer(IntEnum):
    """The values rise with what is known. None is 0, so that a sparse array can hold each."""

    UNKNOWN = 1  # nobody was asked
    ABSENT = 2  # missing from keywords that may be incomplete; it can stand in for NO
    NO = 3
    YES = 4


@dataclass(frozen=True)
class Labels:
    """Labels have a row for each photo and a column for each concept.

    A cell that is not stated takes its answer from the photo's row of `defaults`. Photos that one
    table labels share such a row, which says NO for the table's concepts and UNKNOWN for others.
    """

    tree: ConceptTree
    stated: sparse.csr_array  # int8 `Answer`s, photos by concepts
    split: np.ndarray  # uint8, a `Split` for each photo
    defaults: np.ndarray  # int8 `Answer`s other than YES, a few rows by concepts
    default_rows: np.ndarray  # integers: each photo's row of `defaults`

    @classmethod
    def from_tags(
        cls,
        concepts: ConceptTree | Iterable[str],
        tags: np.ndarray | sparse.sparray,
        split: np.ndarray,
        absent: Answer = Answer.NO,
    ) -> "Labels":
        """Make labels from bools, photos by concepts. Unlabelled photos are UNKNOWN throughout."""
        tree = concepts if isinstance(concepts, ConceptTree) else ConceptTree.flat(concepts)
        stated = sparse.csr_array(tags, dtype=bool).astype(np.int8) * np.int8(Answer.YES)
        stated.eliminate_zeros()
        defaults = np.repeat(np.array([[Answer.UNKNOWN], [absent]], np.int8), len(tree), axis=1)
        return cls(tree, stated, split, defaults, (split != Split.UNLABELLED).astype(np.int32))

    def __len__(self) -> int:
        return len(self.split)

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.tree.titles

    @cached_property
    def yes(self) -> sparse.csr_array:
        """Return bools, photos by concepts, for the stated YES and the parents that they imply."""
        stated = self.stated == Answer.YES
        return stated if self.tree.is_flat else (stated @ self._implied).sorted_indices()

    @cached_property
    def tags(self) -> np.ndarray:
        """Return `yes` as a dense array, which costs a byte for each photo and concept."""
        return self.yes.toarray()

    def answers(self, columns: ArrayLike | None = None) -> np.ndarray:
        """Give an int8 `Answer` for each photo and each of these concepts (by default, all).

        A YES holds for a concept's parents, and a NO for its children unless they have a YES.
        The result is dense, so `take` a chunk of rows first where there are many of both.
        """
        wanted = np.arange(len(self.tree)) if columns is None else np.asarray(columns, np.intp)
        if self.tree.is_flat:
            return self._own_answers(wanted)
        answers, implied = self._own_answers(wanted), self._implied[wanted]
        above = np.unique(implied.indices)
        denied = (self._own_answers(above) == Answer.NO) & ~self.yes[:, above].toarray()
        answers[denied @ implied[:, above].T] = Answer.NO
        answers[self.yes[:, wanted].nonzero()] = Answer.YES
        return answers

    def rows(self, split: Split) -> np.ndarray:
        return np.flatnonzero(self.split == split)

    def take(self, rows: np.ndarray | slice) -> "Labels":
        return replace(
            self,
            stated=self.stated[rows],
            split=self.split[rows],
            default_rows=self.default_rows[rows],
        )

    def tags_of(self, row: int) -> list[str]:
        start, end = self.stated.indptr[row : row + 2]
        own = self.stated.indices[start:end][self.stated.data[start:end] == Answer.YES].tolist()
        columns = set(own).union(*map(self.tree.ancestors, own))
        return [self.concepts[column] for column in sorted(columns)]

    def _own_answers(self, columns: np.ndarray) -> np.ndarray:
        answers = self._defaults[:, columns][self.default_rows]
        stated = self.stated[:, columns].tocoo()
        answers[stated.row, stated.col] = stated.data
        return answers

    @cached_property
    def _defaults(self) -> np.ndarray:
        """Return the default answers, with those that the tree implies.

        A parent that nobody was asked about is ABSENT where none of its children is UNKNOWN.
        """
        if self.tree.is_flat:
            return self.defaults
        is_leaf = self._implied.sum(axis=0) == 1
        has_unknown_leaf = ((self.defaults == Answer.UNKNOWN) & is_leaf) @ self._implied
        return np.where(has_unknown_leaf, self.defaults, self.defaults.clip(min=int(Answer.ABSENT)))

    @cached_property
    def _implied(self) -> sparse.csr_array:
        """Return bools, concepts by concepts, with each concept and its ancestors in its row."""
        count = len(self.tree)
        pairs = [(own, each) for own in range(count) for each in (own, *self.tree.ancestors(own))]
        return sparse.csr_array((np.ones(len(pairs), bool), np.transpose(pairs)), (count, count))


def stated_answers(
    rows: ArrayLike, columns: ArrayLike, answers: ArrayLike, shape: Sequence[int]
) -> sparse.csr_array:
    """Make `Labels.stated` from cells. Of several answers for one cell, the last counts.

    `answers` may be a single one for all the cells. An answer of 0 leaves its cell unstated.
    """
    cells = np.asarray(rows, np.int64) * shape[1] + np.asarray(columns, np.int64)
    order = np.argsort(cells, kind="stable")
    cells, values = cells[order], np.broadcast_to(np.asarray(answers, np.int8), cells.shape)[order]
    kept = (np.diff(cells, append=-1) != 0) & (values != 0)
    places = np.divmod(cells[kept], max(1, shape[1]))
    return sparse.csr_array((values[kept], places), tuple(shape))
