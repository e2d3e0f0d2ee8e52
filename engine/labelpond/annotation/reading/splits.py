"""Holding out a test set where the labels give none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading.photos import check_photo
from labelpond.errors import InputError


def hold_out(
    labels: Labels, test_share: float, seed: int, groups: np.ndarray | None = None
) -> Labels:
    """The labels with a test set, if they have none. Photos of one group stay on one side."""
    if not 0 <= test_share < 1:
        raise InputError("The test share must be at least 0 and less than 1.")
    rows = labels.rows(Split.TRAIN)
    if len(labels.rows(Split.TEST)) or len(rows) < 2 or not test_share:
        return labels
    own_groups = None if groups is None else np.asarray(groups)[rows]
    split = labels.split.copy()
    split[rows[stratified_test_rows(labels.tags[rows], test_share, seed, own_groups)]] = Split.TEST
    return replace(labels, split=split)


def duplicate_groups(photos: Sequence[Path]) -> np.ndarray:
    """A number for each photo, shared by its copies. One that cannot be read has its own."""
    from labelpond.annotation.duplicates import group_duplicates  # numba is slow to load

    fingerprints = {}
    for row, path in enumerate(photos):
        with suppress(InputError):
            fingerprints[row] = check_photo(path).fingerprint
    groups = -1 - np.arange(len(photos))
    groups[list(fingerprints)] = group_duplicates(list(fingerprints.values()))
    return groups


def stratified_test_rows(
    tags: np.ndarray, test_share: float, seed: int, groups: np.ndarray | None = None
) -> np.ndarray:
    """A bool for each photo, such that every concept has about `test_share` of its photos held out.

    The rarest concepts are assigned first, since they have the least room for error, and each keeps
    a training photo.
    """
    random = np.random.default_rng(seed)
    everything = np.arange(len(tags))
    group_of = everything if groups is None else np.unique(groups, return_inverse=True)[1]
    held_out, assigned = np.zeros((2, group_of.max(initial=0) + 1), bool)
    concepts = sorted((np.flatnonzero(column) for column in tags.T), key=len)
    owed = 0.0  # rounding, carried on so that many small concepts still add up to the share
    for rows in [*concepts, everything]:
        own = group_of[rows]
        free, sizes = np.unique(own[~assigned[own]], return_counts=True)
        held = int(held_out[own].sum())
        wanted = test_share * len(rows) - held
        room = min(round(wanted + owed), len(rows) - held - 1)
        order = random.permutation(np.flatnonzero(sizes <= room))
        taken = order[sizes[order].cumsum() <= room]
        owed = float(np.clip(owed + wanted - sizes[taken].sum(), -0.5, 0.5))
        held_out[free[taken]] = True
        assigned[free] = True
    if test_share > 0 and len(held_out) > 1 and not held_out.any():
        sizes = np.bincount(group_of)
        held_out[random.choice(np.flatnonzero(sizes == sizes.min()))] = True
    return held_out[group_of]
