"""Turning what a review's reviewers agree on into a change set."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.masks import conformed
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Kind
from labelpond_web.datasets.schemas import OfferedMask
from labelpond_web.datasets.truth import CaseTruth
from labelpond_web.datasets.undoing import UndoneChanges
from labelpond_web.reviews.models import Decision, Item, Review, Verdict
from labelpond_web.reviews.queues.findings import agreed_verdicts, with_verdicts
from labelpond_web.reviews.queues.tag_corrections import TagCorrections, tag_corrections

Agreed = dict[Item, list[Verdict]]


@dataclass(frozen=True)
class MaskCorrections:
    offers: dict[int, OfferedMask]  # by their cases' ids
    conflicts: list[int]  # ids of the cases whose masks have changed since their verdicts
    unfit: list[int]  # those of the cases whose accepted masks the dataset's labels cannot hold

    @property
    def patch(self) -> CaseTruth:
        """Return a patch that shows which cases change. Its masks are still in their own values."""
        return CaseTruth({case: offer.key for case, offer in self.offers.items()})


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
    corrections = _mask_corrections(review, agreed, undone)
    for item in list(agreed):
        if item.result and item.result.reference.case_id in corrections.unfit:
            del agreed[item]  # it waits, and is not marked as applied
    return agreed, corrections


@transaction.atomic
def apply_corrections(review: Review, user: User) -> ChangeSet:
    dataset = review.run.dataset
    changes.lock(dataset)
    list(review.items.select_for_update().values_list("pk"))  # no verdict may change meanwhile
    agreed, corrections = plan_corrections(review)
    note = f"Corrections from the review “{review}”"
    patch = corrections.patch
    if isinstance(corrections, MaskCorrections):
        patch = conformed(dataset, corrections.offers)
    if (change := changes.commit(dataset, user, ChangeKind.REVIEW, note, patch)) is None:
        what = "labels" if dataset.kind == Kind.PHOTOS else "masks"
        raise InputError(f"The dataset already has these {what}, or later ones.")
    review.items.filter(pk__in=[item.pk for item in agreed]).update(applied=change, is_applied=True)
    return change


def _mask_corrections(review: Review, agreed: Agreed, undone: UndoneChanges) -> MaskCorrections:
    """Work out which masks change.

    A mask that has changed since the last of its verdicts stays as it is.
    """
    dataset, latest = review.run.dataset, review.run.dataset.versions.all()[0]
    references = latest.references.all()
    held = {reference.case_id: reference for reference in references}
    standing = (
        each for each in dataset.changes.exclude(kind=ChangeKind.UNDO) if each.pk not in undone
    )
    changed_at = {case: change.created for change in standing for case, _ in change.masks}
    corrections = MaskCorrections({}, [], [])
    for item, verdicts in agreed.items():
        reference = item.result and held.get(item.result.reference.case_id)
        offer = reference and _agreed_mask(review, item, verdicts, has_mask=bool(reference.mask))
        if not (reference and offer) or offer.key == reference.mask:
            continue
        if changed_at[reference.case_id] > max(each.decided for each in verdicts if each.decided):
            corrections.conflicts.append(reference.case_id)
        elif offer.fits(latest.schema, reference.mask):
            corrections.offers[reference.case_id] = offer
        else:
            corrections.unfit.append(reference.case_id)
    return corrections


def _agreed_mask(
    review: Review, item: Item, verdicts: Sequence[Verdict], has_mask: bool
) -> OfferedMask | None:
    """Give the accepted edit or, for a case with no mask, the run's if everyone accepted it."""
    accepting = [verdict for verdict in verdicts if verdict.decision == Decision.ACCEPT]
    for verdict in accepting:
        if verdict.edit:
            return OfferedMask(verdict.edit.mask, verdict.edit.schema)
    if item.result and item.result.mask and len(accepting) == len(verdicts) and not has_mask:
        return OfferedMask(item.result.mask, review.run.scoring.masks)
    return None
