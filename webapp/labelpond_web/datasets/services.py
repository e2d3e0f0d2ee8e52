"""Changes to datasets."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond_web.datasets import names
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.choices import Choices
from labelpond_web.datasets.importing.staging import Staging
from labelpond_web.datasets.labels import PhotoLabels
from labelpond_web.datasets.models import Dataset, Import, Kind, Reference, Version
from labelpond_web.datasets.photos import paths_in_order
from labelpond_web.jobs import lifecycle, store
from labelpond_web.projects.activity import log
from labelpond_web.projects.models import InProject, Project


def import_archive(
    dataset: Dataset, archive: Path, source: str, user: User, test_share: float = 0.2, seed: int = 0
) -> Import:
    """Import with no preview. The archive is moved, so it must be on the store's disk."""
    key = uuid4()
    Staging(key).create(source)
    archive.replace(Staging(key).stream)
    choices = Choices(preview=False, test_share=test_share, seed=seed)
    return imports.start(dataset.project, user, key, choices, dataset)


def latest_version(dataset: Dataset) -> Version | None:
    """No other version can be added until this transaction ends."""
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
    return dataset.versions.first()


@transaction.atomic
def add_version(
    dataset: Dataset, note: str, user: User | None, counts: Mapping[str, int], labels: str = ""
) -> Version:
    latest = latest_version(dataset)
    number = latest.number + 1 if latest else 1
    # A note about scans may name a patient.
    what = f": {note}" if dataset.kind == Kind.PHOTOS else ""
    log(dataset.project_id, user, f"made version {number} of “{dataset}”{what}")
    return dataset.versions.create(
        number=number, note=note[:300], counts=shown(counts), labels=labels, created_by=user
    )


@transaction.atomic
def add_photo_version(
    dataset: Dataset, note: str, user: User | None, labels: PhotoLabels
) -> Version:
    paths = paths_in_order(dataset.pk, labels.photo_ids)
    key = store.put_written(replace(labels, names=names.packed(paths)).save, ".safetensors")
    return add_version(dataset, note, user, labels.counts(), key)


@transaction.atomic
def add_scan_version(
    dataset: Dataset,
    note: str,
    user: User | None,
    masks: Mapping[int, str],
    schema: LabelSchema | None = None,
) -> Version:
    """`masks` has every case's id, with the key of its mask or an empty one.

    By default the label schema stays as it is.
    """
    latest = latest_version(dataset)
    schema = schema or (latest.schema if latest else UNSTATED)
    version = add_version(dataset, note, user, scan_counts(masks))
    version.label_schema = schema.model_dump(mode="json")
    version.save(update_fields=["label_schema"])
    Reference.objects.bulk_create(
        Reference(version=version, case_id=case_id, mask=mask) for case_id, mask in masks.items()
    )
    return version


def masks_of(version: Version | None) -> dict[int, str]:
    return dict(version.references.values_list("case_id", "mask")) if version else {}


def scan_counts(masks: Mapping[int, str]) -> dict[str, int]:
    return {"cases": len(masks), "with a mask": sum(map(bool, masks.values()))}


def shown(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return [(what, count) for what, count in counts.items() if count]


@transaction.atomic
def restore(version: Version, user: User) -> Version:
    """A new version that is the same as this one."""
    dataset, note = version.dataset, f"Restored version {version.number}"
    if dataset.kind == Kind.SCANS:
        return add_scan_version(dataset, note, user, masks_of(version), version.schema)
    return add_version(dataset, note, user, dict(version.counts), version.labels)


@transaction.atomic
def change_schema(dataset: Dataset, user: User, schema: LabelSchema) -> None:
    """Make a version with these labels and regions, unless the dataset has them already."""
    latest = latest_version(dataset)
    assert latest is not None
    if lost := latest.schema.values - schema.values:
        raise InputError(f"Masks may hold the value {min(lost)}, so its label must stay.")
    if schema != latest.schema:
        add_scan_version(dataset, "Changed the labels and regions", user, masks_of(latest), schema)


@transaction.atomic
def rename(dataset: Dataset, user: User, name: str) -> None:
    if not 0 < len(name.strip()) <= 120:
        raise InputError("A dataset's name has 1 to 120 characters.")
    dataset.name = name.strip()
    dataset.save(update_fields=["name"])
    log(dataset.project_id, user, f"renamed a dataset to “{dataset}”")


@transaction.atomic
def delete(thing: InProject) -> None:
    """Delete it for good, with all that belongs to it, and free the disk."""
    lifecycle.hold(thing)
    if isinstance(thing, Dataset | Project):
        lifecycle.start_chore("storage.prune-vectors")
    thing.delete()
    free_disk()


def free_disk() -> None:
    lifecycle.start_chore("storage.tidy")
