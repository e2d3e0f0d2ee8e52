"""Throwing away uploads and imports that will not be finished."""

import os
import shutil
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from labelpond.errors import InputError
from labelpond_web.datasets.models import Import, Stage, Upload
from labelpond_web.datasets.services import delete
from labelpond_web.datasets.staging import staging_root
from labelpond_web.jobs import lifecycle


def days_kept() -> float:
    return float(os.environ.get("LABELPOND_UPLOAD_DAYS", "3"))


@transaction.atomic
def discard(imported: Import) -> None:
    """Stop it, and leave things as they were before it began."""
    lifecycle.cancel(imported.job_id)  # first, because this waits for a task that is publishing
    imported.refresh_from_db()
    if imported.stage == Stage.DONE:
        raise InputError("The import has already finished.")
    dataset = imported.dataset
    delete(dataset if dataset and not dataset.versions.exists() else imported)


def expire(**_: object) -> None:
    cutoff = timezone.now() - timedelta(days=days_kept())
    for imported in Import.objects.exclude(stage=Stage.DONE).filter(job__finished__lt=cutoff):
        discard(imported)
    for upload in Upload.objects.filter(imported=None, created__lt=cutoff):
        if _is_older(upload.staging.stream, cutoff.timestamp()):
            upload.delete()
    # A crash can leave a folder that nothing refers to.
    if old := [path for path in staging_root().glob("*-*") if _is_older(path, cutoff.timestamp())]:
        pending = {upload.staging.folder for upload in Upload.objects.filter(imported=None)}
        pending |= {each.staging.folder for each in Import.objects.exclude(stage=Stage.DONE)}
        for path in set(old) - pending:
            shutil.rmtree(path, ignore_errors=True)


def _is_older(path: Path, time: float) -> bool:
    return not path.exists() or path.stat().st_mtime < time


def on_import_deleted(instance: Import, **_: object) -> None:
    instance.staging.remove()


def on_upload_deleted(instance: Upload, **_: object) -> None:
    if instance.imported_id is None:
        instance.staging.remove()
