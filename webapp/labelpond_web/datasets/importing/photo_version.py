"""The version that an import of photos makes, once each photo has been checked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labelpond.annotation.duplicates import group_duplicates
from labelpond.annotation.labels import Split
from labelpond.errors import InputError, Problem
from labelpond.parallel import chunked
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.arrivals import Arrivals, ArrivedItem, settle
from labelpond_web.datasets.importing.merging import NOTHING, assign_splits, merge
from labelpond_web.datasets.labels import PhotoLabels
from labelpond_web.datasets.models import Finding, Import, Photo, Version
from labelpond_web.datasets.photos import IDS_PER_QUERY
from labelpond_web.datasets.server_files import fault_of
from labelpond_web.datasets.services import add_photo_version

FIELDS = ("pk", "path", "content", "location", "stamp", "fingerprint", "imported_id")


@dataclass(frozen=True)
class Prepared:
    labels: PhotoLabels
    arrivals: Arrivals
    findings: dict[Finding, list[Problem]]
    notes: list[str]


def prepare_version(imported: Import, previous: Version | None) -> Prepared:
    choices = imported.choices
    photos = {row.pk: row for row in imported.target.photos.values_list(*FIELDS, named=True)}
    before = previous.photo_labels if previous else NOTHING
    old = _items(photos[pk] for pk in before.photo_ids.tolist())
    new = _items(row for row in photos.values() if row.imported_id == imported.pk)
    arrivals = settle(old, new, choices.replace, has_suffixes=True)
    lost = _lost(old, arrivals)
    ids = np.array([arrivals.replacing.get(pk, pk) for pk in before.photo_ids.tolist()], np.int64)
    incoming = _incoming(imported, new, arrivals, set(lost))
    if not (new or incoming.labels.split.any()):
        raise InputError("None of the photos could be read.")
    kept = replace(before, photo_ids=ids).take(np.flatnonzero(~np.isin(ids, list(lost))))
    merged, unassigned = merge(kept, incoming, choices.keep_tags)
    rows = [photos[pk] for pk in merged.photo_ids.tolist()]
    groups = group_duplicates([bytes(row.fingerprint) for row in rows])
    labels = assign_splits(merged.labels, unassigned, groups, choices.test_share, choices.seed)
    notes = imported.summary["notes"]
    if held := int((labels.split[unassigned] == Split.TEST).sum()):
        notes.append(
            f"No test set was given, so {held:,} of {len(unassigned):,} labelled photos were "
            f"held out (stratified by concept, with duplicates kept together, seed {choices.seed})."
        )
    findings = {
        Finding.SKIPPED: [Problem(*pair) for pair in imported.staging.read("skipped", [])],
        Finding.READING: [Problem(*pair) for pair in imported.staging.plan.read("problems")],
        Finding.CHANGED: [*arrivals.changes, *lost.values()],
        Finding.DUPLICATE: _duplicates(rows, groups, labels.split, imported.pk, arrivals),
    }
    return Prepared(replace(merged, labels=labels), arrivals, findings, notes)


def _items(rows: Iterable[Any]) -> dict[str, ArrivedItem]:
    return {row.path: ArrivedItem(row.pk, row.content, row.location, row.stamp) for row in rows}


def _lost(old: dict[str, ArrivedItem], arrivals: Arrivals) -> dict[int, Problem]:
    """Server files that have changed or gone, and that this import does not bring again."""
    return {
        item.pk: Problem(path, f"Left out of the new version: it {fault}.")
        for path, item in old.items()
        if item.location and item.pk not in arrivals.replacing
        if (fault := fault_of(item.location, item.stamp))
    }


def _incoming(
    imported: Import, new: dict[str, ArrivedItem], arrivals: Arrivals, lost: set[int]
) -> PhotoLabels:
    """The plan's labels, without those of photos that could not be read."""
    plan = imported.staging.plan
    listed = plan.read("photos")
    unread = set(map(imports.storable, listed["sent"])) - new.keys()
    paths = map(imports.storable, listed["all"])
    ids = np.array([0 if path in unread else arrivals.ids.get(path, 0) for path in paths], np.int64)
    labels = replace(PhotoLabels.load(plan.folder / "labels"), photo_ids=ids)
    return labels.take(np.flatnonzero(~np.isin(ids, [0, *lost])))


def _duplicates(
    rows: list[Any], groups: np.ndarray, split: np.ndarray, import_id: int, arrivals: Arrivals
) -> list[Problem]:
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    found = []
    for later in np.flatnonzero(firsts[places] != np.arange(len(rows))):
        first = firsts[places[later]]
        copy, original = rows[later], rows[first]
        if import_id in (copy.imported_id, original.imported_id):
            likeness = "The same file as" if copy.content == original.content else "Looks like"
            is_leak = {split[first], split[later]} == {Split.TRAIN, Split.TEST}
            warning = " The given split trains on one and tests on the other." * is_leak
            names = [arrivals.renamed.get(row.pk, row.path) for row in (copy, original)]
            found.append(Problem(names[0], f"{likeness} {names[1]}.{warning}"))
    return found


def save_version(imported: Import, prepared: Prepared) -> None:
    for ids in chunked(prepared.arrivals.needless, IDS_PER_QUERY):
        Photo.objects.filter(pk__in=ids).delete()
    renamed = [Photo(pk=pk, path=path) for pk, path in prepared.arrivals.renamed.items()]
    Photo.objects.bulk_update(renamed, ["path"], 500)
    for finding, problems in prepared.findings.items():
        imports.report(imported, finding, problems)
    add_photo_version(imported.target, f"Imported {imported}", imported.created_by, prepared.labels)
    imports.finish(imported, prepared.notes)
