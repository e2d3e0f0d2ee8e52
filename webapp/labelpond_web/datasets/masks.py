"""Changes to the masks of a dataset of scans, and to what their values mean."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.schema import LabelSchema
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset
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
