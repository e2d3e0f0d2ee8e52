"""Changes to datasets."""

from collections.abc import Mapping
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model

from labelpond_web.datasets.models import Dataset, Import, Reference, Version
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, job_folder

UPLOAD = "upload"


@transaction.atomic
def import_archive(
    dataset: Dataset, archive: Path, source: str, user: User, test_share: float = 0.2, seed: int = 0
) -> Import:
    """Moves the archive, which must be on the same disk as the store, and queues its import."""
    job = lifecycle.start(dataset.project, Queue.QUICK, Phase("import.unpack", [{}]))
    job_folder(job.pk).mkdir(parents=True, exist_ok=True)
    archive.replace(job_folder(job.pk) / UPLOAD)
    return dataset.imports.create(
        job=job, source=source, test_share=test_share, seed=seed, created_by=user
    )


@transaction.atomic
def add_version(
    dataset: Dataset, note: str, user: User | None, counts: Mapping[str, int], labels: str = ""
) -> Version:
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    latest = dataset.versions.first()
    number = latest.number + 1 if latest else 1
    shown = [(what, count) for what, count in counts.items() if count]
    return dataset.versions.create(
        number=number, note=note[:300], counts=shown, labels=labels, created_by=user
    )


@transaction.atomic
def add_scan_version(
    dataset: Dataset, note: str, user: User | None, masks: Mapping[int, str]
) -> Version:
    """`masks` has every case's id, with the key of its mask or an empty one."""
    counts = {"cases": len(masks), "with a mask": sum(map(bool, masks.values()))}
    version = add_version(dataset, note, user, counts)
    Reference.objects.bulk_create(
        Reference(version=version, case_id=case_id, mask=mask) for case_id, mask in masks.items()
    )
    return version


@transaction.atomic
def delete(thing: Model) -> None:
    """Delete it with all that derives from it, and free the disk."""
    thing.delete()
    lifecycle.start(None, Queue.QUICK, Phase("storage.tidy", [{}]))
