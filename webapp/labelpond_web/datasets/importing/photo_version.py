"""The version that an import of photos makes, once each photo has been checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

import numpy as np

from labelpond.annotation.duplicates import group_duplicates
from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading import hold_out
from labelpond.annotation.reading.splits import group_values, joined_groups
from labelpond.errors import InputError, Problem
from labelpond.parallel import chunked
from labelpond_web.datasets import changes
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.arrivals import ItemFile
from labelpond_web.datasets.importing.photo_change import (
    FILE_FIELDS,
    DatasetPhotos,
    PhotoChange,
    PhotoPlan,
    work_out_change,
)
from labelpond_web.datasets.models import ChangeKind, Dataset, Finding, Import, Photo
from labelpond_web.datasets.photos import IDS_PER_QUERY, fields_in_order
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.files import load_truth, save_truth
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.jobs import store


@dataclass(frozen=True)
class PreparedImport:
    base: UUID | None  # the key of the change set that it was worked out against
    plan: PhotoPlan
    change: PhotoChange
    duplicates: list[Problem]
    notes: list[str]


def prepare_import(imported: Import) -> PreparedImport:
    base, folder = _latest_key(imported), imported.staging.plan
    held, plan = DatasetPhotos(imported), PhotoPlan(**folder.read("photos"))
    said = load_truth(folder.folder / "labels")
    by_name = {row[1]: ItemFile(*row) for row in imported.photos.values_list(*FILE_FIELDS)}
    known = {(file.content, file.location, file.stamp): file.pk for file in held.files}
    for name, content, location, stamp in plan.unchanged:
        if pk := known.get((content, location, stamp)):
            by_name[name] = ItemFile(pk, name, content, location, stamp)
    sent = [by_name[row] for row in plan.rows if isinstance(row, str) and row in by_name]
    change = work_out_change(imported, plan, said, held, sent)
    if not (sent or len(change.said.scopes)):
        raise InputError("None of the photos could be read.")

    after, notes = held.truth.updated(change.patch), imported.photo_summary.notes
    slots = np.flatnonzero(after.photos.values > 0)
    had_side = np.isin(slots, np.flatnonzero(held.truth.split)) | (after.sides.get(slots) != 0)
    unassigned = np.flatnonzero((after.split[slots] != Split.UNLABELLED) & ~had_side)
    if not (len(unassigned) or plan.to_check):
        return PreparedImport(base, plan, change, [], notes)
    photos = _fingerprinted(imported, change, after)
    groups = group_duplicates([photo.fingerprint for photo in photos])
    split = after.split[slots]
    if not plan.has_test_set:
        kept_together = _with_chosen_groups(groups, photos, imported.choices.labels.group, notes)
        split = _assign_sides(after.photo_labels.labels, unassigned, kept_together, imported)
    if held_out := np.count_nonzero(split[unassigned] == Split.TEST):
        notes.append(
            f"No test set was given, so {held_out:,} of {len(unassigned):,} labelled photos were "
            "held out (stratified by concept, with duplicates kept together, "
            f"seed {imported.choices.seed})."
        )
    sides = PhotoTruth(sides=SortedMap(slots[unassigned], split[unassigned]))
    change = replace(change, patch=PhotoTruth.joined([change.patch, sides]))
    return PreparedImport(base, plan, change, list(_duplicates(photos, groups, split)), notes)


def save_import(imported: Import, prepared: PreparedImport) -> None:
    changes.lock(imported.target)
    if prepared.base != _latest_key(imported):
        prepared = prepare_import(imported)
    change, own = prepared.change, set(imported.photos.values_list("pk", flat=True))
    arrivals = [each for each in change.arrivals if each.new.pk in own]
    for ids in chunked([each.new.pk for each in arrivals if each.is_known], IDS_PER_QUERY):
        Photo.objects.filter(pk__in=ids).delete()
    renamed = [each for each in arrivals if not each.is_known and each.name != each.new.name]
    Photo.objects.bulk_update(
        [Photo(pk=each.pk, path=each.name) for each in renamed], ["path"], 500
    )
    _update_metadata(prepared.plan.known_metadata)
    if prepared.plan.has_sidecars:
        Dataset.with_binned.filter(pk=imported.target.pk).update(has_sidecars=True)
    findings = {
        Finding.SKIPPED: [Problem(*pair) for pair in imported.staging.read("skipped", [])],
        Finding.READING: [Problem(*pair) for pair in imported.staging.plan.read("problems")],
        Finding.CHANGED: change.findings,
        Finding.DUPLICATE: prepared.duplicates,
    }
    for finding, problems in findings.items():
        imports.report(imported, finding, problems)
    imported.labels = store.put_written(partial(save_truth, change.said), ".safetensors")
    note = f"Imported {imported}"
    made = changes.commit(
        imported.target, imported.created_by, ChangeKind.IMPORT, note, change.patch
    )
    imports.finish(imported, made, prepared.notes)


def _latest_key(imported: Import) -> UUID | None:
    return imported.target.changes.values_list("key", flat=True).last()


@dataclass(frozen=True, slots=True)
class _Fingerprinted:
    pk: int
    path: str
    content: str
    fingerprint: bytes
    is_new: bool


def _fingerprinted(
    imported: Import, change: PhotoChange, after: PhotoTruth
) -> list[_Fingerprinted]:
    """List the photos that the dataset will hold, in its order."""
    names = {each.pk: each.name for each in change.arrivals}
    rows = imported.target.photos.values_list("pk", "path", "content", "fingerprint", "imported")
    photos = {
        pk: _Fingerprinted(pk, names.get(pk, path), content, bytes(fingerprint), by == imported.pk)
        for pk, path, content, fingerprint, by in rows.iterator()
    }
    return [photos[pk] for pk in after.photo_labels.photo_ids.tolist()]


def _with_chosen_groups(
    duplicates: np.ndarray, photos: list[_Fingerprinted], group: str, notes: list[str]
) -> np.ndarray:
    """Join the duplicates with the groups that the user chose.

    Which photos have a date or a camera is known only now, so their lack is just noted.
    """
    if not group:
        return duplicates
    ids, paths = np.array([each.pk for each in photos]), [each.path for each in photos]
    metadata = [columns for (columns,) in fields_in_order(ids, "metadata")]
    try:
        return joined_groups(duplicates, group_values(group, paths, metadata))
    except InputError as error:
        notes.append(str(error))
        return duplicates


def _update_metadata(known: dict[int, dict[str, str]]) -> None:
    for ids in chunked(list(known), IDS_PER_QUERY):
        held = Photo.objects.filter(pk__in=ids).values_list("pk", "metadata")
        changed = [
            Photo(pk=pk, metadata=old | known[pk]) for pk, old in held if old | known[pk] != old
        ]
        Photo.objects.bulk_update(changed, ["metadata"], 500)


def _assign_sides(
    labels: Labels, rows: np.ndarray, groups: np.ndarray, imported: Import
) -> np.ndarray:
    """Give these rows a side, and return the whole split. Photos of one group go together."""
    split = labels.split.copy()
    split[rows] = Split.UNLABELLED
    side_of_group = np.zeros(groups.max(initial=0) + 1, np.uint8)
    for side in (Split.TEST, Split.TRAIN):  # a copy of a training photo is never tested on
        side_of_group[groups[split == side]] = side
    split[rows] = side_of_group[groups[rows]]
    if len(free := rows[split[rows] == Split.UNLABELLED]):
        share, seed = imported.choices.test_share, imported.choices.seed
        split[free] = hold_out(labels.take(free), share, seed, groups[free]).split
    return split


def _duplicates(
    photos: list[_Fingerprinted], groups: np.ndarray, split: np.ndarray
) -> Iterator[Problem]:
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    for later in np.flatnonzero(firsts[places] != np.arange(len(photos))):
        first = firsts[places[later]]
        copy, original = photos[later], photos[first]
        if copy.is_new or original.is_new:
            likeness = "The same file as" if copy.content == original.content else "Looks like"
            reason = f"{likeness} {original.path}."
            if {split[first], split[later]} == {Split.TRAIN, Split.TEST}:
                reason += " The given split trains on one and tests on the other."
            yield Problem(copy.path, reason)
