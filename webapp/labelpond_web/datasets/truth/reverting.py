"""Patches that take one change back, or that return to an earlier state."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from labelpond_web.datasets.truth.cases import CaseTruth
from labelpond_web.datasets.truth.cells import concepts_in
from labelpond_web.datasets.truth.photos import PhotoTruth
from labelpond_web.datasets.truth.sorted_map import SortedMap, distinct
from labelpond_web.datasets.truth.vocabulary import ConceptRecord, Records, Vocabulary

Truth = TypeVar("Truth", PhotoTruth, CaseTruth)
REVERTED_MAPS = ("photos", "sides", "scopes", "cells")  # a scope's defaults never change


@dataclass(frozen=True)
class Undoing(Generic[Truth]):
    patch: Truth
    kept: int  # parts of the change that stay, because they have changed again since


def undoing(now: Truth, change: Truth, before: Truth) -> Undoing[Truth]:
    """Take back those parts of a change that still stand. `before` is what it was applied to."""
    if isinstance(now, PhotoTruth):
        return _undoing_photos(now, change, before)
    standing = [case for case, mask in change.masks.items() if now.masks.get(case) == mask]
    schema = before.schema if change.schema and change.schema == now.schema else None
    patch = CaseTruth({case: before.masks.get(case) for case in standing}, schema)
    return Undoing(patch, change.size - patch.size)


def restoring(now: Truth, then: Truth) -> Truth:
    if isinstance(now, CaseTruth):
        return CaseTruth({**dict.fromkeys(now.masks), **then.masks}, then.schema)
    maps = {name: getattr(then, name).at(getattr(now, name).keys) for name in REVERTED_MAPS}
    records = {key: then.vocabulary.records.get(key) for key in now.vocabulary.records}
    return _removing_added(now, PhotoTruth(**maps, vocabulary=Vocabulary(records)))


def _undoing_photos(now: PhotoTruth, change: PhotoTruth, before: PhotoTruth) -> Undoing[PhotoTruth]:
    maps, kept = {}, 0
    for name in REVERTED_MAPS:
        changed = getattr(change, name)
        stands = getattr(now, name).get(changed.keys) == changed.values
        maps[name] = getattr(before, name).at(changed.keys[stands])
        kept += int((~stands).sum()) if name != "scopes" else 0
    patch = _removing_added(now, PhotoTruth(**maps))
    held = now.vocabulary.records
    records = {
        key: _reverted(held[key], record, before.vocabulary.records.get(key))
        for key, record in change.vocabulary.records.items()
    }
    records |= {key: held[key] for key in _still_needed(now.updated(patch), records)}
    kept += sum(record == held[key] for key, record in records.items())
    return Undoing(replace(patch, vocabulary=Vocabulary(records)), kept)


def _removing_added(now: PhotoTruth, patch: PhotoTruth) -> PhotoTruth:
    """Remove the photos that a change added. Their slots did not exist before, and stay taken."""
    slots, ids = patch.photos.keys, patch.photos.values
    return replace(patch, photos=SortedMap(slots, np.where(ids, ids, -abs(now.photos.get(slots)))))


def _reverted(
    now: ConceptRecord | None, changed: ConceptRecord | None, before: ConceptRecord | None
) -> ConceptRecord | None:
    """Each field goes back by itself, so that undoing a new name leaves a new parent."""
    if not (now and changed and before):
        return before if now == changed else now
    fields = zip(now, changed, before, strict=True)
    return ConceptRecord._make(old if held == new else held for held, new, old in fields)


def _still_needed(truth: PhotoTruth, records: Records) -> set[int]:
    """Find the concepts that would cease to exist, although answers or other concepts use them."""
    leaving = {key for key, record in records.items() if record is None}
    if not leaving:
        return set()
    cells, held = truth.cells, truth.vocabulary.records
    used = set(distinct(concepts_in(cells.keys[cells.values != 0])).tolist())
    staying = [record for key in held if (record := records.get(key, held[key]))]
    needed: set[int] = set()
    while True:
        used |= {key for record in staying for key in (record.parent, record.merged_into)}
        if not (more := (leaving & used) - needed):
            return needed
        needed |= more
        staying = [record for key in more if (record := held[key])]
