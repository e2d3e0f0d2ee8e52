"""Patches that state answers."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from labelpond.annotation.labels import Answer
from labelpond_web.datasets.truth.cells import answers_in, cell_keys, concepts_in, slots_in
from labelpond_web.datasets.truth.photos import PhotoTruth
from labelpond_web.datasets.truth.sorted_map import SortedMap


def stating(truth: PhotoTruth, cells: SortedMap) -> SortedMap:
    """Add to these cells those of the concepts merged into theirs, which must not outvote them."""
    if not truth.vocabulary.merged:
        return cells
    keys = truth.cells.keys[np.isin(concepts_in(truth.cells.keys), list(truth.vocabulary.merged))]
    targets = cell_keys(slots_in(keys), truth.vocabulary.targets[concepts_in(keys)])
    values = cells.get(targets)
    is_outvoted = (answers_in(truth.cells.get(keys)) > answers_in(values)) & np.isin(
        targets, cells.keys
    )
    return cells.updated(SortedMap(keys[is_outvoted], values[is_outvoted]))


def answering(truth: PhotoTruth, cells: SortedMap) -> SortedMap:
    """Give the cells that a person's answers change. Taking a tag away takes its children too."""
    vocabulary = truth.vocabulary
    denied = cells.where(answers_in(cells.values) != Answer.YES)
    if not len(denied) or not vocabulary.parents:
        return stating(truth, cells)
    known = truth.merged.cells
    given = known.keys[answers_in(known.values) == Answer.YES]
    given = given[np.isin(slots_in(given), slots_in(denied.keys))]
    parents = np.full(vocabulary.next_id, -1)
    parents[list(vocabulary.parents)] = list(vocabulary.parents.values())
    taken, above = [], parents[concepts_in(given)]
    while len(given := given[above >= 0]):
        above = above[above >= 0]
        values = denied.get(cell_keys(slots_in(given), above))
        taken.append(SortedMap(given[values != 0], values[values != 0]))
        above = parents[above]
    return stating(truth, SortedMap.joined([*taken, cells]))


def widening(
    truth: PhotoTruth, slots: np.ndarray, rows: np.ndarray, which: ArrayLike
) -> PhotoTruth:
    """Make the patch that gives photos more defaults: each gets the row that `which` names.

    `rows` holds answers by concept id. A default never gives way to one that says less.
    """
    known = truth.default_rows(rows.shape[1])
    pairs = cell_keys(truth.scopes.get(slots), which)
    distinct, places = np.unique(pairs, return_inverse=True)
    scope_of = {row.tobytes(): scope for scope, row in reversed(list(enumerate(known))) if scope}
    scopes: list[int] = []
    added: list[SortedMap] = []
    for old, new in zip(slots_in(distinct), concepts_in(distinct), strict=True):
        row = np.maximum(known[old], rows[new])
        if row.tobytes() not in scope_of:
            scope = scope_of[row.tobytes()] = len(known) + len(added)
            concepts = np.flatnonzero(row > Answer.UNKNOWN)
            added.append(SortedMap(cell_keys(scope, concepts), row[concepts].astype(np.uint8)))
        is_as_it_was = old and np.array_equal(row, known[old])
        scopes.append(old if is_as_it_was else scope_of[row.tobytes()])
    patch = PhotoTruth(scopes=SortedMap.of(slots, np.array(scopes, np.int32)[places]))
    return replace(patch, defaults=SortedMap.joined(added))
