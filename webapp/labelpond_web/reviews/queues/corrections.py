"""Turning what a review's reviewers agree on into a change set."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset, Kind
from labelpond_web.datasets.truth import CaseTruth
from labelpond_web.datasets.undoing import UndoneChanges
from labelpond_web.reviews.models import Decision, Item, Review, Verdict
from labelpond_web.reviews.queues.findings import agreed_verdicts, with_verdicts
from labelpond_web.reviews.queues.tag_corrections import TagCorrections, tag_corrections

Agreed = dict[Item, list[Verdict]]


@dataclass(frozen=True)
class MaskCorrections:
    patch: CaseTruth
    conflicts: list[int]  # ids of the cases whose masks have changed since their verdicts


def plan_corrections(review: Review) -> tuple[Agreed, TagCorrections | MaskCorrections]:
    """Work out what the verdicts that have not been applied yet would change now."""
    dataset = review.run.dataset
    undone = UndoneChanges(dataset)
    taken_back = [pk for pk in set(review.items.values_list("applied", flat=True)) if pk in undone]
    pending = with_verdicts(review.items.filter(Q(is_applied=False) | Q(applied__in=taken_back)))
    agreed = {}
    for item in pending:
        if verdicts := agreed_verdicts(item, list(item.verdicts.all())):
            agreed[item] = verdicts
        if item.applied_id in taken_back:
            item.applied = None
    if dataset.kind == Kind.PHOTOS:
        return agreed, tag_corrections(review, agreed, dataset.photo_truth())
    return agreed, _mask_corrections(dataset, agreed, undone)


@transaction.atomic
def apply_corrections(review: Review, user: User) -> ChangeSet:
    dataset = review.run.dataset
    changes.lock(dataset)
    list(review.items.select_for_update().values_list("pk"))  # no verdict may change meanwhile
    agreed, corrections = plan_corrections(review)
    note = f"Corrections from the review “{review}”"
    if (
        change := changes.commit(dataset, user, ChangeKind.REVIEW, note, corrections.patch)
    ) is None:
        what = "labels" if dataset.kind == Kind.PHOTOS else "masks"
        raise InputError(f"The dataset already has these {what}, or later ones.")
    review.items.filter(pk__in=[item.pk for item in agreed]).update(applied=change, is_applied=True)
    return change


def _mask_corrections(dataset: Dataset, agreed: Agreed, undone: UndoneChanges) -> MaskCorrections:
    """A mask that has changed since the last of its verdicts stays as it is."""
    references = dataset.versions.all()[0].references.all()
    held = {reference.case_id: reference for reference in references}
    standing = (
        each for each in dataset.changes.exclude(kind=ChangeKind.UNDO) if each.pk not in undone
    )
    changed_at = {case: change.created for change in standing for case, _ in change.masks}
    masks, conflicts = {}, []
    for item, verdicts in agreed.items():
        reference = item.result and held.get(item.result.reference.case_id)
        mask = reference and _agreed_mask(item, verdicts, has_mask=bool(reference.mask))
        if reference and mask and mask != reference.mask:
            if changed_at[reference.case_id] > max(
                each.decided for each in verdicts if each.decided
            ):
                conflicts.append(reference.case_id)
            else:
                masks[reference.case_id] = mask
    return MaskCorrections(CaseTruth(masks), conflicts)


def _agreed_mask(item: Item, verdicts: Sequence[Verdict], has_mask: bool) -> str:
    """Give the accepted edit or, for a case with no mask, the run's if everyone accepted it."""
    accepting = [verdict for verdict in verdicts if verdict.decision == Decision.ACCEPT]
    for verdict in accepting:
        if verdict.edit:
            return verdict.edit.as_reference
    is_accepted = len(accepting) == len(verdicts) and not has_mask
    return item.result.mask if item.result and is_accepted else ""
