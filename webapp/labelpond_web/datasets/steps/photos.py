"""Importing photos from the job's folder of files."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from labelpond.annotation.reading import check_photo, read_collection
from labelpond.errors import InputError, Problem
from labelpond.parallel import chunked
from labelpond_web.datasets.labels import PhotoLabels
from labelpond_web.datasets.models import Import, Photo
from labelpond_web.datasets.services import add_version
from labelpond_web.datasets.steps.unpack import FILES, import_of, report
from labelpond_web.jobs.work import Phase, Publish, Work, step

PHOTOS_A_TASK = 250


@step("import.find-photos", "Reading labels", own_share=0.05)
def find(work: Work) -> Publish:
    imported = import_of(work)
    found = read_collection(work.folder / FILES, test_share=imported.test_share, seed=imported.seed)
    PhotoLabels(np.arange(len(found.photos)), found.labels).save(work.pass_on("labels"))
    work.pass_on("paths.json").write_text(json.dumps(found.photos))
    root = str(found.root.relative_to(work.folder))
    parts = [{"root": root, "paths": paths} for paths in chunked(found.photos, PHOTOS_A_TASK)]
    work.then(Phase("import.check-photos", parts, 20), Phase("import.finish-photos", [{}]))

    def publish() -> None:
        Import.objects.filter(pk=imported.pk).update(notes=found.notes)
        report(imported, found.problems)

    return publish


@step("import.check-photos", "Checking photos")
def check(work: Work, root: str, paths: list[str]) -> Publish:
    imported = import_of(work)
    photos, problems = [], []
    for index, path in enumerate(paths):
        work.progress(index / len(paths))
        try:
            photo = _stage(work, work.folder / root / path, index)
        except InputError as error:
            problems.append(Problem(path, str(error)))
        else:
            photo.dataset, photo.imported, photo.path = imported.dataset, imported, path
            photos.append(photo)

    def publish() -> None:
        Photo.objects.bulk_create(photos)
        report(imported, problems)

    return publish


def _stage(work: Work, source: Path, index: int) -> Photo:
    checked = check_photo(source)
    original, thumbnail = work.scratch / f"{index}", work.scratch / f"{index}.jpg"
    original.hardlink_to(source)  # the source stays, in case this task has to be redone
    thumbnail.write_bytes(checked.thumbnail)
    return Photo(
        content=work.store(original, sha256=checked.sha256),
        thumbnail=work.store(thumbnail, ".jpg"),
        media_type=checked.media_type,
        width=checked.width,
        height=checked.height,
    )


@step("import.finish-photos", "Saving labels")
def finish(work: Work) -> Publish:
    imported = import_of(work)
    ids = dict(imported.photos.values_list("path", "pk"))
    if not ids:
        raise InputError("None of the photos could be read.")
    paths = json.loads((work.folder / "paths.json").read_text())
    photo_ids = np.array([ids.get(path, 0) for path in paths], np.int64)
    rows = np.flatnonzero(photo_ids)
    kept = PhotoLabels(photo_ids[rows], PhotoLabels.load(work.folder / "labels").labels.take(rows))
    kept.save(work.scratch / "labels")
    key = work.store(work.scratch / "labels", ".safetensors")
    note = f"Imported {imported.source}"
    return partial(add_version, imported.dataset, note, imported.created_by, kept.counts(), key)
