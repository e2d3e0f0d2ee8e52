"""Changes to the masks of a dataset of scans, and to what their values mean."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset
from labelpond_web.datasets.schemas import OfferedMask
from labelpond_web.datasets.truth import CaseTruth
from labelpond_web.datasets.undoing import UndoneChanges


@transaction.atomic
def adopt(
    dataset: Dataset,
    user: User,
    masks: Mapping[int, str],
    note: str,
    schema: LabelSchema | None = None,
    kind: ChangeKind = ChangeKind.MASKS,
) -> ChangeSet:
    """Make a version in which these cases, by their ids, have these masks.

    The masks hold the values of `schema`, which by default stays as it is.
    """
    held = changes.case_truth(dataset).masks
    patch = CaseTruth({case: mask for case, mask in masks.items() if case in held}, schema)
    if (change := changes.commit(dataset, user, kind, note, patch)) is None:
        raise InputError("The dataset already has these masks.")
    return change


def conformed(dataset: Dataset, offers: Mapping[int, OfferedMask]) -> CaseTruth:
    """Return the patch that gives these cases these masks, in the dataset's values.

    A dataset that has no labels yet takes those of the masks.
    """
    before = changes.case_truth(dataset)
    schema = before.schema or UNSTATED
    if offers and not schema.labels:
        schema = next(iter(offers.values())).schema.with_regions(schema.regions)
    held = (case for case in offers if case in before.masks)
    keys = {case: offers[case].conformed(schema, before.masks[case] or "") for case in held}
    return CaseTruth(keys, schema)


@transaction.atomic
def change_schema(dataset: Dataset, user: User, schema: LabelSchema) -> None:
    """Make a version with these labels and regions, unless the dataset has them already."""
    before = changes.case_truth(dataset).schema
    if before and (lost := before.values - schema.values):
        raise InputError(f"Masks may hold the value {min(lost)}, so its label must stay.")
    note = "Changed the labels and regions"
    changes.commit(dataset, user, ChangeKind.MASKS, note, CaseTruth(schema=schema))


def corrections_of(dataset: Dataset) -> dict[str, ChangeSet]:
    """Give each mask that a person has made a reference the latest change that did so."""
    undone = UndoneChanges(dataset)
    own = dataset.changes.filter(kind__in=[ChangeKind.MASKS, ChangeKind.REVIEW])
    standing = (change for change in own if change.pk not in undone)
    return {mask: change for change in standing for _, mask in change.masks if mask}
