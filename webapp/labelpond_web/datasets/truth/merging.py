"""The three-way merge of what files say now, what they said before, and what a dataset holds."""

from dataclasses import dataclass, replace

import numpy as np

from labelpond.annotation.labels import Answer
from labelpond_web.datasets.truth.answering import stating, widening
from labelpond_web.datasets.truth.cells import (
    Source,
    cell_keys,
    concepts_in,
    packed,
    slots_in,
    sources_in,
)
from labelpond_web.datasets.truth.naming import ConceptFinder
from labelpond_web.datasets.truth.photos import PhotoTruth
from labelpond_web.datasets.truth.sorted_map import SortedMap, distinct
from labelpond_web.datasets.truth.vocabulary import Vocabulary


@dataclass(frozen=True)
class Merge:
    patch: PhotoTruth
    conflicts: np.ndarray  # keys of the cells where a person's answer was kept


def moved_to(said: PhotoTruth, slots: np.ndarray) -> PhotoTruth:
    """Give each photo of `PhotoTruth.of` the dataset's slot, or -1 to leave it out."""

    def by_slot(entries: SortedMap) -> SortedMap:
        kept = entries.where((slots[entries.keys] >= 0) & (entries.values != 0))
        return SortedMap.of(slots[kept.keys], kept.values)

    cells = said.cells.where(slots[slots_in(said.cells.keys)] >= 0)
    keys = cell_keys(slots[slots_in(cells.keys)], concepts_in(cells.keys))
    return replace(
        said,
        photos=SortedMap(),
        sides=by_slot(said.sides),
        scopes=by_slot(said.scopes),
        cells=SortedMap.of(keys, cells.values),
    )


def merge_labels(
    truth: PhotoTruth,
    said: PhotoTruth,
    said_before: PhotoTruth,
    *,
    replaces_tags: bool = False,
    keeps_tags: bool = False,
    overwrites: bool = False,
) -> Merge:
    """Apply what the files have changed since `said_before`, unless a person says otherwise.

    Both statements have the dataset's slots and concepts of their own. With `replaces_tags`, a
    complete row also takes away imported tags that the files never name. With `keeps_tags`, no tag
    is taken away. With `overwrites`, the files win everywhere.
    """
    finder = ConceptFinder(truth.vocabulary, finds_dropped=not overwrites)
    new = said.renumbered(np.array(finder.ids_for(said.vocabulary.tree), np.int64))
    made = finder.new_records
    vocabulary = truth.vocabulary.updated(made)
    base = PhotoTruth() if overwrites else _in_terms_of(vocabulary, said_before)
    now, rows = truth.merged, new.default_rows(vocabulary.next_id)
    patch = widening(truth, new.scopes.keys, rows, new.scopes.values)

    stated = (each.cells.keys for each in (now, new, base))
    keys = distinct(*(own[new.scopes.get(slots_in(own)) != 0] for own in stated))
    held, theirs, theirs_before = (each.answers_at(keys) for each in (now, new, base))
    is_stated = now.cells.get(keys) != 0
    is_personal = (sources_in(now.cells.get(keys)) > Source.IMPORT) & (held >= Answer.NO)
    if replaces_tags:
        is_imported_tag = (held == Answer.YES) & ~is_personal
        theirs[is_imported_tag & _is_unnamed(new, keys)] = Answer.NO
        theirs_before[is_imported_tag & _is_unnamed(base, keys)] = Answer.NO

    differs = (theirs != theirs_before) & (theirs != held)
    if keeps_tags:
        differs &= held != Answer.YES
    is_firm = theirs >= Answer.NO
    # Leaving a keyword out takes back only what the same files had said.
    is_retracted = (held == theirs_before) & ~is_personal & ~_is_unnamed(new, keys)
    applies = differs & (is_firm | is_retracted | (theirs > held))
    is_conflict = applies & is_personal & (not overwrites)
    applies &= ~is_conflict

    answers = np.where(applies, theirs, held)
    widened = replace(truth.updated(patch), cells=SortedMap(), vocabulary=vocabulary).merged
    values = packed(answers, Source.IMPORT) * (answers != widened.defaults_at(keys))
    # A cell that the files leave open must not take on their new default.
    written = applies | (~is_stated & (values != 0))
    cells = stating(truth, SortedMap(keys[written], values[written]))
    sides = new.sides.differing_from(base.sides)
    patch = replace(patch, cells=cells, sides=sides, vocabulary=Vocabulary(made))
    return Merge(patch.differing_from(truth), keys[is_conflict])


def _in_terms_of(vocabulary: Vocabulary, said: PhotoTruth) -> PhotoTruth:
    ids = ConceptFinder(vocabulary, finds_dropped=True).ids_for(said.vocabulary.tree)
    return said.renumbered(
        np.array([each if each < vocabulary.next_id else -1 for each in ids], int)
    )


def _is_unnamed(said: PhotoTruth, keys: np.ndarray) -> np.ndarray:
    """Say for each cell whether its photo has a complete row that does not know its concept."""
    incomplete = slots_in(said.defaults.keys[said.defaults.values == Answer.ABSENT])
    is_complete = ~np.isin(said.scopes.get(slots_in(keys)), [0, *distinct(incomplete)])
    return is_complete & (said.cells.get(keys) == 0) & (said.defaults_at(keys) == Answer.UNKNOWN)
