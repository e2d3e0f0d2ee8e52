"""Importing photos as their plan says."""

import os
from functools import partial
from hashlib import sha256
from pathlib import Path

from labelpond.annotation.reading import check_photo
from labelpond.errors import InputError, Problem
from labelpond.parallel import chunked
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.importing.photo_change import PhotoPlan
from labelpond_web.datasets.importing.photo_version import prepare_import, save_import
from labelpond_web.datasets.models import Finding, Photo
from labelpond_web.datasets.server_files import stamp_of
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.jobs.work import Phase, Publish, Work, step

PHOTOS_PER_TASK = 250


@step("import.photos", "Planning", own_share=0.01)
def plan(work: Work) -> None:
    staging = imports.import_of(work).staging
    planned, parts = PhotoPlan(**staging.plan.read("photos")), JsonFolder(work.pass_on("parts"))
    chunks = chunked(planned.to_check, PHOTOS_PER_TASK)
    for part, paths in enumerate(chunks):
        parts.write(str(part), [planned.root, planned.folder, paths])
    parts.folder.mkdir(exist_ok=True)
    tasks = [{"part": part} for part in range(len(chunks))]
    work.then(Phase("import.check-photos", tasks, 20), Phase("import.finish-photos", [{}]))


@step("import.check-photos", "Checking photos")
def check(work: Work, part: int) -> Publish:
    imported = imports.import_of(work)
    root, prefix, paths = JsonFolder(work.folder / "parts").read(f"{part}")
    folder, photos, problems = imported.staging.files / root, [], []
    for index, (path, columns) in enumerate(paths):
        work.progress(index / len(paths))
        try:
            photo = _stage(work, folder / path, index, in_place=bool(imported.folder))
        except InputError as error:
            problems.append(Problem(path, str(error)))
        else:
            photo.dataset_id, photo.imported_id = imported.target.pk, imported.pk
            photo.path = prefix + imports.storable(path)
            photo.metadata |= columns
            photos.append(photo)

    def publish() -> None:
        Photo.objects.bulk_create(photos)
        imports.report(imported, Finding.SKIPPED, problems)

    return publish


def _stage(work: Work, source: Path, index: int, in_place: bool) -> Photo:
    photo = Photo()
    if in_place:
        photo.location = os.readlink(source)  # noqa: PTH115
        photo.stamp = stamp_of(photo.location)  # before reading, so that a change meanwhile shows
        if fault := photo.fault():
            raise InputError(f"It {fault}.")
    checked = check_photo(source)
    if not in_place:
        original = work.scratch / f"{index}"
        original.hardlink_to(source)  # the source stays, in case this task has to be redone
        photo.stored = work.store(original, sha256=checked.sha256)
    thumbnail = work.scratch / f"{index}.jpg"
    thumbnail.write_bytes(checked.thumbnail)
    photo.thumbnail = work.store(thumbnail, ".jpg", sha256(checked.thumbnail).hexdigest())
    photo.content, photo.media_type = checked.sha256, checked.media_type
    photo.width, photo.height = checked.width, checked.height
    photo.fingerprint, photo.metadata = checked.fingerprint, dict(checked.metadata)
    return photo


@step("import.finish-photos", "Saving labels")
def finish(work: Work) -> Publish:
    imported = imports.import_of(work)
    return partial(save_import, imported, prepare_import(imported))
