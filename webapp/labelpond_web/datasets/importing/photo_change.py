"""The change that an import of photos makes. The preview works it out too, to show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from labelpond.annotation.labels import Answer
from labelpond.errors import Problem
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.arrivals import Arrival, ItemFile, settle
from labelpond_web.datasets.models import Import, Photo
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.cells import concepts_in, slots_in
from labelpond_web.datasets.truth.files import load_truth
from labelpond_web.datasets.truth.merging import merge_labels, moved_to
from labelpond_web.datasets.truth.sorted_map import SortedMap
from labelpond_web.jobs.store import path_of

FILE_FIELDS = ("pk", "path", "content", "location", "stamp")
STAYS_REMOVED = "It was removed from the dataset earlier, and stays out."


class PhotoPlan(BaseModel):
    """A plan says which photos an import's labels are about, and which files must be checked."""

    root: str  # within the import's files
    folder: str  # that is put before the paths of the photos that were sent
    rows: list[str | int]  # for each row of the labels, a sent photo's name or a known one's id
    unchanged: list[tuple[str, str, str, str]]  # name, content, location and stamp
    to_check: list[tuple[str, dict[str, str]]]  # paths within `root`, with their table's columns
    known_metadata: dict[int, dict[str, str]]  # the same columns for the others, by their ids
    has_test_set: bool
    has_sidecars: bool
    replaces_tags: bool
    labels_only_new: (
        bool  # the labels are a guess, for unlabelled photos and for those that have moved
    )


class DatasetPhotos:
    """These are the photos of the dataset that an import adds to, as they are now."""

    def __init__(self, imported: Import) -> None:
        self.dataset = dataset = imported.dataset
        self.truth = dataset.photo_truth() if dataset else PhotoTruth()
        self.earlier = imports.earlier_imports(imported).exclude(labels="").last()
        ids = self.truth.photos.values.tolist()
        self.slots = {abs(pk): slot for slot, pk in enumerate(ids)}
        rows = Photo.objects.filter(dataset=dataset).values_list(*FILE_FIELDS) if ids else ()
        self.files = [
            ItemFile(pk, path, content, location, stamp, is_removed=ids[self.slots[pk]] < 0)
            for pk, path, content, location, stamp in rows
            if pk in self.slots
        ]

    @cached_property
    def said_before(self) -> PhotoTruth:
        """Return what the same folder or upload said when it was last imported."""
        return load_truth(path_of(self.earlier.labels)) if self.earlier else PhotoTruth()


@dataclass(frozen=True)
class PhotoChange:
    patch: PhotoTruth
    said: PhotoTruth  # by the files, with the dataset's slots
    conflicts: np.ndarray  # keys of the cells where a person's answer stays
    arrivals: list[Arrival]
    findings: list[Problem]


def work_out_change(
    imported: Import, plan: PhotoPlan, said: PhotoTruth, held: DatasetPhotos, sent: list[ItemFile]
) -> PhotoChange:
    """`said` has a slot for each of the plan's rows, and `sent` the photos that could be read."""
    choices, truth = imported.choices, held.truth
    arrivals = settle(held.files, sent, choices.replace, has_suffixes=True)
    was_there = set() if choices.overwrite else set(held.said_before.photos.keys.tolist())
    slots: dict[str | int, int] = {**held.slots}
    ids, findings, added = {}, [], 0
    for arrival in arrivals:
        old = arrival.old
        slot = slots[arrival.new.name] = slots[old.pk] if old else len(truth.photos) + added
        added += old is None
        stays_out = old is not None and old.is_removed and slot in was_there
        ids[slot] = -arrival.pk if stays_out else arrival.pk
        finding = Problem(arrival.name, STAYS_REMOVED) if stays_out else arrival.finding()
        findings += [finding] if finding else []
    for file, fault in _lost(imported, held, arrivals):
        ids[slots[file.pk]] = -file.pk
        findings.append(Problem(file.name, f"Left out of the new version: it {fault}."))

    photos = PhotoTruth(photos=SortedMap.of(list(ids), np.array(list(ids.values()), np.int64)))
    row_slots = np.array([slots.get(row, -1) for row in plan.rows], np.int64)
    sent_slots = SortedMap.of([slots[arrival.new.name] for arrival in arrivals], np.uint8(1))
    said = replace(moved_to(said, row_slots), photos=sent_slots)
    if plan.labels_only_new:
        moved = [slots[each.old.pk] for each in arrivals if each.old and each.old.name != each.name]
        labelled = np.setdiff1d(np.flatnonzero(truth.split), moved)
        said = replace(said, scopes=said.scopes.where(~np.isin(said.scopes.keys, labelled)))
    merge = merge_labels(
        truth,
        said,
        held.said_before,
        replaces_tags=plan.replaces_tags,
        keeps_tags=choices.keep_tags,
        overwrites=choices.overwrite,
    )
    findings += _conflicts(held, merge.conflicts)
    patch = PhotoTruth.joined([photos.differing_from(truth), merge.patch])
    return PhotoChange(patch, said, merge.conflicts, arrivals, findings)


def _lost(
    imported: Import, held: DatasetPhotos, arrivals: Sequence[Arrival]
) -> Iterator[tuple[ItemFile, str]]:
    """Find the files of the indexed folder that have gone, or that can no longer be read."""
    if folder := imported.server_folder:
        found = {arrival.old.pk for arrival in arrivals if arrival.old}
        linked = set(held.said_before.photos.keys.tolist())
        for file in held.files:
            is_own = file.location.startswith(f"{folder}/") or held.slots[file.pk] in linked
            if is_own and file.pk not in found and not file.is_removed and (fault := file.fault()):
                yield file, fault


def _conflicts(held: DatasetPhotos, keys: np.ndarray) -> Iterator[Problem]:
    names = {held.slots[file.pk]: file.name for file in held.files} if len(keys) else {}
    answers = held.truth.merged.answers_at(keys)
    for slot, concept_id, answer in zip(slots_in(keys), concepts_in(keys), answers, strict=True):
        title = held.truth.vocabulary.title(int(concept_id))
        verb = "gave it" if answer == Answer.YES else "took away"
        yield Problem(names[slot], f"A person {verb} “{title}”, which stays so despite the files.")
