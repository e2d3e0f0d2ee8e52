"""Undoing one change set, and restoring a version. Each is a new change set."""

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset, Kind, Version
from labelpond_web.datasets.truth.reverting import Undoing, restoring, undoing


class UndoneChanges:
    """It holds the ids of the change sets that an undo or a restore, still standing, took back."""

    def __init__(self, dataset: Dataset) -> None:
        self._ranges: list[range] = []
        reversals = dataset.changes.exclude(target=None).order_by("-pk")
        for pk, kind, target in reversals.values_list("pk", "kind", "target"):
            if pk not in self:
                is_undo = kind == ChangeKind.UNDO
                self._ranges.append(range(target, target + 1) if is_undo else range(target + 1, pk))

    def __contains__(self, change_id: int | None) -> bool:
        return change_id is not None and any(change_id in each for each in self._ranges)


def plan_undo(change: ChangeSet) -> Undoing:
    """Work out what undoing it would change now."""
    dataset, previous = change.dataset, change.previous()
    if previous is None:
        raise InputError("The first import cannot be undone. Delete the dataset instead.")
    if change.pk in UndoneChanges(dataset):
        raise InputError("This change has been undone already.")
    if dataset.kind == Kind.PHOTOS:
        return undoing(dataset.photo_truth(), change.photo_patch(), previous.photo_truth())
    now, before = dataset.versions.all()[0], dataset.versions.get(change=previous)
    return undoing(now.case_truth(), change.case_patch(), before.case_truth())


@transaction.atomic
def undo(change: ChangeSet, user: User) -> ChangeSet:
    """Take back what still stands of this change, and leave all later changes as they are."""
    dataset, previous = change.dataset, change.previous()
    changes.lock(dataset)
    plan, is_latest = plan_undo(change), change == dataset.changes.last()
    is_draft = dataset.draft().filter(pk=change.pk).exists()
    undone = changes.commit(
        dataset,
        user,
        ChangeKind.UNDO,
        _undo_note(change),
        plan.patch,
        is_draft=is_draft,
        target=change,
        digest=previous.digest if previous and is_latest else "",
    )
    if undone is None:
        raise InputError("Nothing is left to undo: all of this change has been changed again.")
    return undone


def _undo_note(change: ChangeSet) -> str:
    if change.kind == ChangeKind.UNDO and change.note.startswith("Undid: "):
        return change.note.replace("Undid: ", "Did again: ", 1)
    return f"Undid: {change.note.removeprefix('Did again: ')}"


@transaction.atomic
def restore(version: Version, user: User) -> ChangeSet:
    """Make a new version that is the same as this one."""
    dataset, then = version.dataset, version.change
    patch = (
        restoring(changes.photo_truth(dataset), then.photo_truth())
        if dataset.kind == Kind.PHOTOS
        else restoring(changes.case_truth(dataset), version.case_truth())
    )
    note = f"Restored version {version.number}"
    change = changes.commit(
        dataset, user, ChangeKind.RESTORE, note, patch, target=then, digest=then.digest
    )
    if change is None:
        raise InputError(f"The dataset is already as it was in version {version.number}.")
    return change
