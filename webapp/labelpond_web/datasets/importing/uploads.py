"""Resumable uploads.

An upload is one stream of bytes, however many files it holds, and the length of the stream on disk
is its only state. Every chunk says where it belongs, so a repeated or late one is harmless.
"""

import shutil
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from labelpond.errors import InputError
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import imports, manifest
from labelpond_web.datasets.models import Dataset, Upload
from labelpond_web.jobs import disk
from labelpond_web.projects.models import Project

BLOCK_BYTES = 1 << 20
SPARE_BYTES = 200 * 10**6  # left for the database


def begin(
    project: Project,
    user: User,
    files: list[manifest.ManifestEntry],
    choices: Choices,
    dataset: Dataset | None = None,
) -> Upload:
    """Return a new upload, or this user's unfinished one of the same files.

    `dataset` is added to.
    """
    entries = manifest.checked(files)
    size = sum(entry.size for entry in entries)
    same = {"created_by": user, "dataset": dataset, "fingerprint": manifest.fingerprint(entries)}
    upload = project.uploads.filter(imported=None, **same).first()
    if upload and upload.staging.stream.exists():
        _check_room(2 * size - upload.received)
    else:
        _check_room(2 * size)
        upload = Upload(project=project, size=size, file_count=len(entries), **same)
        upload.staging.create(manifest.title(entries))
        upload.staging.stream.touch()
        upload.staging.write("manifest", entries)
    upload.choices_json = choices.model_dump(mode="json")
    upload.save()
    return upload


def _check_room(needed: int) -> None:
    free = max(0, shutil.disk_usage(settings.HOME).free - SPARE_BYTES)
    if needed > free:
        raise InputError(
            f"Receiving and unpacking this needs {filesizeformat(needed)} on the server, "
            f"which has {filesizeformat(free)} free."
        )


def receive(upload: Upload, offset: int, length: int, read: Callable[[int], bytes]) -> None:
    """Write a chunk, or as much of it as arrives. The last byte starts the import.

    A chunk that would leave a gap is ignored: the client goes on from `upload.received`.
    """
    if offset < 0 or offset + length > upload.size:
        raise InputError(f"The chunk does not fit in the upload's {upload.size:,} bytes.")
    if upload.imported_id is None and offset <= upload.received < upload.size:
        with upload.staging.stream.open("r+b") as stream:
            stream.seek(offset)
            stream.writelines(iter(partial(read, BLOCK_BYTES), b""))
    if upload.received == upload.size:
        disk.sync_file_system(settings.HOME)
        _finish(upload)


@transaction.atomic
def _finish(upload: Upload) -> None:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    if upload.imported_id is None:
        choices = Choices.model_validate(upload.choices_json)
        upload.imported = imports.start(
            upload.project, upload.created_by, upload.key, choices, upload.dataset
        )
        upload.save()
