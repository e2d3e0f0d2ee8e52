"""Holding out a test set where the labels give none."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from posixpath import dirname

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading.metadata import DATE
from labelpond.annotation.reading.photos import check_photo
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError


def hold_out(
    labels: Labels, test_share: float, seed: int, groups: np.ndarray | None = None
) -> Labels:
    """Give the labels a test set, if they have none. Photos of one group stay on one side."""
    if not 0 <= test_share < 1:
        raise InputError("The test share must be at least 0 and less than 1.")
    rows = labels.rows(Split.TRAIN)
    if len(labels.rows(Split.TEST)) or len(rows) < 2 or not test_share:
        return labels
    own_groups = None if groups is None else np.asarray(groups)[rows]
    split = labels.split.copy()
    split[rows[stratified_test_rows(labels.yes[rows], test_share, seed, own_groups)]] = Split.TEST
    return replace(labels, split=split)


def photo_groups(
    root: Path, photos: Sequence[str], group: str, metadata: Mapping[str, Mapping[str, str]]
) -> np.ndarray:
    """Open the photos, and give each a number that its copies and the rest of its group share."""
    from labelpond.annotation.duplicates import group_duplicates  # numba is slow to load

    fingerprints, described = {}, [dict(metadata.get(photo, {})) for photo in photos]
    for row, photo in enumerate(photos):
        with suppress(InputError):
            checked = check_photo(root / photo)
            fingerprints[row] = checked.fingerprint
            described[row] = checked.metadata | described[row]
    copies = -1 - np.arange(len(photos))
    copies[list(fingerprints)] = group_duplicates(list(fingerprints.values()))
    return joined_groups(copies, group_values(group, photos, described))


def group_values(
    group: str, photos: Sequence[str], metadata: Sequence[Mapping[str, str]]
) -> list[str]:
    """Give each photo's value of a metadata field, its "day" or its "folder"; "" if it has none."""
    fields = {folded(name): name for name in set().union(*metadata)}
    if not group:
        return [""] * len(photos)
    if folded(group) in fields:
        name = fields[folded(group)]
        return [own.get(name, "") for own in metadata]
    if group == "folder":
        return [f"{dirname(photo)}/" for photo in photos]
    if group == "day" and DATE in fields:
        return [own.get(fields[DATE], "")[: len("2024-01-31")] for own in metadata]
    built_in = ["folder", "day"] if DATE in fields else ["folder"]
    choices = ", ".join(built_in + sorted(fields.values()))
    raise InputError(f"The photos have no {group!r} to group them by. Use one of: {choices}.")


def joined_groups(numbers: np.ndarray, values: Sequence[str]) -> np.ndarray:
    """Number the groups of photos that share a number, or a value that is not empty."""
    count = len(values)
    firsts: dict[object, int] = {}
    by_number = [firsts.setdefault(number, row) for row, number in enumerate(numbers.tolist())]
    by_value = [firsts.setdefault(value, row) if value else row for row, value in enumerate(values)]
    links = (np.ones(2 * count, bool), (np.tile(np.arange(count), 2), by_number + by_value))
    return connected_components(sparse.coo_array(links, (count, count)), directed=False)[1]


def stratified_test_rows(
    tags: np.ndarray | sparse.sparray,
    test_share: float,
    seed: int,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Give a bool for each photo, such that about `test_share` of every concept is held out.

    The rarest concepts are assigned first, since they have the least room for error, and each keeps
    a training photo.
    """
    random = np.random.default_rng(seed)
    by_concept = sparse.csc_array(tags)
    everything = np.arange(by_concept.shape[0])
    group_of = everything if groups is None else np.unique(groups, return_inverse=True)[1]
    held_out, assigned = np.zeros((2, group_of.max(initial=0) + 1), bool)
    concepts = sorted(np.split(by_concept.indices, by_concept.indptr[1:-1]), key=len)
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
