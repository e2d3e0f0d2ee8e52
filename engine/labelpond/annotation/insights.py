"""What a set of labelled photos holds: its concepts, their company, and its duplicates."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from labelpond.annotation.duplicates import group_duplicates
from labelpond.annotation.labels import Labels, Split
from labelpond.arrays import load_arrays, save_arrays

COMMONEST = 30


@dataclass(frozen=True)
class Insights:
    counts: np.ndarray  # splits by concepts
    companions: np.ndarray  # for each concept, the one that it most often comes with
    shared: np.ndarray  # the photos that each concept shares with its companion
    commonest: np.ndarray  # columns of the commonest concepts
    together: np.ndarray  # `commonest` by `commonest`: the photos with both
    duplicates: np.ndarray  # rows of photos, one group after another
    starts: np.ndarray  # where each group starts in `duplicates`, and where the last ends
    exact: np.ndarray  # for each group, whether its files are all the same
    leaked: np.ndarray  # for each group, its test photos if it also has a training photo
    disputed: np.ndarray  # for each group, whether its labelled photos differ in their labels

    @classmethod
    def of(cls, labels: Labels, hashes: Sequence[str], fingerprints: Sequence[bytes]) -> "Insights":
        counts = np.array([labels.yes[labels.rows(split)].sum(axis=0) for split in Split])
        commonest = np.argsort(-counts.sum(axis=0), kind="stable")[:COMMONEST]
        companions, shared, together = _cooccurrence(labels.yes, commonest)
        groups = _duplicate_groups(fingerprints)
        return cls(
            counts,
            companions,
            shared,
            commonest,
            together,
            np.concatenate([np.empty(0, np.int64), *groups]),
            np.cumsum([0, *map(len, groups)]),
            np.array([len({hashes[row] for row in rows}) == 1 for rows in groups], bool),
            np.array([_leaked(labels.split[rows]) for rows in groups], np.int64),
            np.array([_is_disputed(labels.take(rows)) for rows in groups], bool),
        )

    def group(self, index: int) -> np.ndarray:
        return self.duplicates[self.starts[index] : self.starts[index + 1]]

    def save(self, path: Path) -> None:
        save_arrays(path, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Insights":
        return cls(**load_arrays(path)[0])


def _cooccurrence(
    tags: sparse.csr_array, commonest: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not tags.shape[1]:
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 0), np.int64)
    marks = sparse.csc_array(tags).astype(np.int64)
    pairs = (marks.T @ marks).tocsr()
    others = pairs - sparse.diags_array(pairs.diagonal(), dtype=np.int64)
    together = pairs[commonest][:, commonest].toarray()
    return others.argmax(axis=1).ravel(), others.max(axis=1).toarray().ravel(), together


def _duplicate_groups(fingerprints: Sequence[bytes]) -> list[np.ndarray]:
    """Return the rows of each group of duplicates, the largest group first."""
    numbers = group_duplicates(fingerprints)
    rows = np.flatnonzero(np.bincount(numbers)[numbers] > 1)
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(numbers[rows])) + 1) if len(rows) else []
    return sorted(groups, key=len, reverse=True)


def _leaked(split: np.ndarray) -> int:
    return int((split == Split.TEST).sum()) if Split.TRAIN in split else 0


def _is_disputed(labels: Labels) -> bool:
    tags = labels.tags[labels.split != Split.UNLABELLED]
    return bool((tags != tags[:1]).any())
