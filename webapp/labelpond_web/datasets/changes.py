"""The one path by which a dataset's ground truth changes: a patch becomes a change set."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.schema import UNSTATED
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset, Kind, Reference, Version
from labelpond_web.datasets.models.changes import remembered_truths
from labelpond_web.datasets.models.datasets import shown_counts
from labelpond_web.datasets.truth import CaseTruth, PhotoTruth
from labelpond_web.datasets.truth.files import save_truth, truth_to_bytes
from labelpond_web.jobs import store
from labelpond_web.projects.activity import log

# These count a patch's entries: answers, photos and concepts.
LARGEST_IN_ROW = 50_000
SMALLEST_BACKLOG = 20_000
COST_OF_A_ROW = 100

MOST_REPLAYED = 2000  # change sets between two snapshots


def lock(dataset: Dataset) -> None:
    """Keep every other change out until this transaction ends."""
    Dataset.with_binned.select_for_update(no_key=True).get(pk=dataset.pk)
    vars(dataset).pop("current", None)


def photo_truth(dataset: Dataset) -> PhotoTruth:
    """Lock the dataset, and give the truth that the next patch will be applied to."""
    lock(dataset)
    if dataset.kind != Kind.PHOTOS:
        raise InputError("This dataset holds no photos.")
    return dataset.photo_truth()


def case_truth(dataset: Dataset) -> CaseTruth:
    """Lock the dataset, and give the truth that the next patch will be applied to."""
    lock(dataset)
    return dataset.current.case_truth() if dataset.current else CaseTruth({}, UNSTATED)


@transaction.atomic
def commit(
    dataset: Dataset,
    user: User | None,
    kind: ChangeKind,
    note: str,
    patch: PhotoTruth | CaseTruth,
    *,
    is_draft: bool = False,
    target: ChangeSet | None = None,
    digest: str = "",
) -> ChangeSet | None:
    """Record a patch and make a version of it. If it changes nothing, do nothing.

    Work out the patch from `photo_truth` or `case_truth`, in the same transaction. A change to
    photos may join the draft instead. `digest` is that of an earlier truth which this one repeats.
    """
    change = ChangeSet(dataset=dataset, kind=kind, note=note[:300], target=target, created_by=user)
    if isinstance(patch, CaseTruth):
        return _commit_cases(change, patch)
    before = photo_truth(dataset)
    if not (patch := patch.differing_from(before)).size:
        return None
    after = before.updated(patch)
    if patch.vocabulary.records:
        after.vocabulary.check()
    if not is_draft:
        _close_draft(dataset)
    _store(change, patch, after)
    change.digest = digest or change.digest
    change.save()
    remembered_truths.put(change.key, after)
    if not is_draft:
        _add_version(dataset, change, change.note, user, after.counts())
    return change


def current_version(dataset: Dataset) -> Version:
    """Give the version for a run, an export or a sign-off. A draft becomes one first."""
    vars(dataset).pop("current", None)
    if dataset.draft().exists():
        with transaction.atomic():
            lock(dataset)
            _close_draft(dataset)
    if dataset.current is None:
        raise InputError("This dataset has not been imported yet.")
    return dataset.current


def _close_draft(dataset: Dataset) -> None:
    draft = dataset.draft()
    if (last := draft.last()) is None:
        return
    count, authors = draft.count(), set(draft.values_list("created_by", flat=True))
    note = last.note if count == 1 else f"Labelling, in {count:,} changes"
    author = last.created_by if len(authors) == 1 else None
    _add_version(dataset, last, note, author, last.photo_truth().counts())


def _store(change: ChangeSet, patch: PhotoTruth, after: PhotoTruth) -> None:
    """A snapshot is written once replaying the patches since the last would cost about as much."""
    previous = change.dataset.changes.values("digest", "backlog").last()
    if patch.size > LARGEST_IN_ROW:
        change.patch_file = store.put_written(partial(save_truth, patch), ".safetensors")
    else:
        change.patch_bytes = truth_to_bytes(patch)
        change.slots = patch.touched_slots().astype("<u4").tobytes()
    earlier = previous["digest"] if previous else ""
    change.digest = sha256((earlier + change.patch_file).encode() + change.patch_bytes).hexdigest()
    allowed = max(SMALLEST_BACKLOG, after.size // 2)
    cost = patch.size + max(COST_OF_A_ROW, allowed // MOST_REPLAYED)
    change.backlog = (previous["backlog"] if previous else 0) + cost
    if change.backlog > allowed:
        is_whole = change.patch_file and not previous
        write = partial(save_truth, after)
        change.snapshot = (
            change.patch_file if is_whole else store.put_written(write, ".safetensors")
        )
        change.backlog = 0


def _commit_cases(change: ChangeSet, patch: CaseTruth) -> ChangeSet | None:
    dataset = change.dataset
    before, names = case_truth(dataset), dict(dataset.cases.values_list("pk", "name"))
    # A patient who has been deleted does not come back.
    masks = {case: mask for case, mask in patch.masks.items() if case in names}
    if not (patch := CaseTruth(masks, patch.schema).differing_from(before)).size:
        return None
    change.masks = list(patch.masks.items())
    change.label_schema = patch.schema and patch.schema.model_dump(mode="json")
    change.save()
    after = before.updated(patch)
    schema = (after.schema or UNSTATED).model_dump(mode="json")
    version = _add_version(dataset, change, change.note, change.created_by, after.counts(), schema)
    Reference.objects.bulk_create(
        Reference(version=version, case_id=case, mask=after.masks[case] or "")
        for case in sorted(after.masks, key=names.__getitem__)
    )
    return change


def _add_version(
    dataset: Dataset,
    change: ChangeSet,
    note: str,
    user: User | None,
    counts: Mapping[str, int],
    label_schema: object = None,
) -> Version:
    number = dataset.current.number + 1 if dataset.current else 1
    # A note about scans may name a patient.
    what = f": {note}" if dataset.kind == Kind.PHOTOS else ""
    log(dataset.project_id, user, f"made version {number} of “{dataset}”{what}")
    dataset.current = dataset.versions.create(
        number=number,
        change=change,
        note=note,
        counts=shown_counts(counts),
        label_schema=label_schema or {},
        created_by=user,
    )
    return dataset.current
