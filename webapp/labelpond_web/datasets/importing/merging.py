"""Joining an import's labels to those that a dataset already has."""

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading import hold_out
from labelpond.annotation.spelling import folded
from labelpond_web.datasets.labels import PhotoLabels

NOTHING = PhotoLabels(
    np.zeros(0, np.int64), Labels.from_tags((), np.zeros((0, 0), bool), np.zeros(0, np.uint8))
)


def merge(old: PhotoLabels, new: PhotoLabels, keep_tags: bool) -> tuple[PhotoLabels, np.ndarray]:
    """All the photos, old ones first, and the rows of those that still need a side of the split.

    A photo keeps its side unless the new labels come with a split of their own.
    """
    ids = np.concatenate([old.photo_ids, new.photo_ids[~np.isin(new.photo_ids, old.photo_ids)]])
    names, columns = _joined(old.labels.concepts, new.labels.concepts)
    tags, split = np.zeros((len(ids), len(names)), bool), np.zeros(len(ids), np.uint8)
    tags[: len(old.photo_ids), : len(old.labels.concepts)] = old.labels.tags
    split[: len(old.photo_ids)] = old.labels.split
    merged = PhotoLabels(ids, Labels.from_tags(names, tags, split))

    labelled = np.flatnonzero(new.labels.split)
    rows = merged.rows_of(new.photo_ids[labelled])
    if not keep_tags:
        tags[rows] = False
    places, concepts = np.nonzero(new.labels.tags[labelled])
    tags[rows[places], columns[concepts]] = True
    if len(new.labels.rows(Split.TEST)):
        split[rows] = new.labels.split[labelled]
    merged = PhotoLabels(ids, Labels.from_tags(names, tags, split))
    return merged, rows[split[rows] == Split.UNLABELLED]


def _joined(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """The old concepts and then those that they lack, and the column of each of the new."""
    known = set(map(folded, old))
    names = (*old, *(name for name in new if folded(name) not in known))
    column_of = {folded(name): column for column, name in enumerate(names)}
    return names, np.array([column_of[folded(name)] for name in new], int)


def assign_splits(
    labels: Labels, rows: np.ndarray, groups: np.ndarray, test_share: float, seed: int
) -> Labels:
    """Give these rows a side. Duplicates, which share a group, go together."""
    side_of_group = np.zeros(groups.max() + 1, np.uint8)
    for side in (Split.TEST, Split.TRAIN):  # a copy of a training photo is never tested on
        side_of_group[groups[labels.split == side]] = side
    split = labels.split.copy()
    split[rows] = side_of_group[groups[rows]]
    free = rows[split[rows] == Split.UNLABELLED]
    split[free] = Split.TRAIN
    labels = Labels.from_tags(labels.tree, labels.yes, split)
    if len(free):
        split[free] = hold_out(labels.take(free), test_share, seed, groups[free]).split
    return labels
