"""An import's way from its start, through corrections and confirmation, to its end."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labelpond.errors import InputError, Problem
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing.code_key import settle_names
from labelpond_web.datasets.importing.manifest import archive_stem
from labelpond_web.datasets.models import (
    ChangeSet,
    Dataset,
    Finding,
    Import,
    ImportProblem,
    Kind,
    Stage,
)
from labelpond_web.datasets.server_files import resolve_folder
from labelpond_web.datasets.services import unused_name
from labelpond_web.datasets.staging import Staging
from labelpond_web.datasets.summaries import PhotoSummary, ScanSummary
from labelpond_web.datasets.undoing import UndoneChanges
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, Queue
from labelpond_web.jobs.work import Phase, Work
from labelpond_web.projects.models import Project

UNPACK, READ = Phase("import.unpack", [{}]), Phase("import.read", [{}], 20)


@transaction.atomic
def start(
    project: Project,
    user: User | None,
    key: UUID,
    choices: Choices,
    dataset: Dataset | None = None,
    first: Phase = UNPACK,
) -> Import:
    """Queue the reading of the staging folder with this key. `dataset` is added to."""
    return project.imports.create(
        job=lifecycle.start(project, Queue.QUICK, first),
        key=key,
        dataset=dataset,
        choices_json=choices.model_dump(mode="json"),
        created_by=user,
    )


def start_from_folder(
    project: Project, user: User, path: str, choices: Choices, dataset: Dataset | None = None
) -> Import:
    folder, key = resolve_folder(path), uuid4()
    Staging(key).create(folder.name, str(folder))
    return start(project, user, key, choices, dataset, Phase("import.index", [{}]))


@transaction.atomic
def correct(imported: Import, changes: dict[str, Any]) -> bool:
    """Change some of its choices. True if the files must be read again, which is then queued."""
    lock_for_change(imported)
    choices, summary = imported.choices.changed(changes), imported.summary
    is_read = summary and imported.job.is_done
    reads_again = not (summary and is_read and choices.reads_like(imported.choices, summary.kind))
    imported.choices_json = choices.model_dump(mode="json")
    imported.save()
    if reads_again:
        _give_job(imported, READ)
    return reads_again


def lock_for_change(imported: Import) -> None:
    imported.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if not is_correctable(imported):
        raise InputError("This import is not waiting in its preview.")


def is_correctable(imported: Import) -> bool:
    """Also after reading has failed, which other choices may cure."""
    is_waiting = imported.stage == Stage.READING and not imported.job.is_active
    return is_waiting and imported.staging.files.exists()


@transaction.atomic
def confirm(imported: Import) -> None:
    lock_for_change(imported)
    if not imported.is_in_preview:
        raise InputError("The files have not been read.")
    accept(imported)
    _give_job(imported, import_phase(imported.target.kind))


def import_phase(kind: str) -> Phase:
    return Phase(f"import.{kind}", [{}])


def accept(imported: Import) -> None:
    """Give it a dataset, and record as much of where it came from as can name no patient."""
    summary = imported.summary
    assert summary is not None
    imported.source, imported.folder = _origin(imported)
    imported.dataset = imported.dataset or imported.project.datasets.create(
        name=name_for(imported), kind=summary.kind
    )
    if summary.kind == Kind.SCANS:
        settle_names(imported)
    imported.stage = Stage.IMPORTING
    imported.save()


def earlier_imports(imported: Import) -> QuerySet[Import]:
    """Give the dataset's finished imports of the same folder or upload, unless they were undone."""
    if imported.dataset is None:
        return Import.objects.none()
    source, folder = _origin(imported)
    same = imported.dataset.imports.filter(stage=Stage.DONE, source=source, folder=folder)
    undone = UndoneChanges(imported.dataset)
    return same.exclude(
        change__in=[pk for pk in same.values_list("change", flat=True) if pk in undone]
    )


def _origin(imported: Import) -> tuple[str, str]:
    return title_of(imported), "" if _is_private(imported) else imported.server_folder


def _is_private(imported: Import) -> bool:
    return imported.uses_codes or imported.has_dicom


def title_of(imported: Import) -> str:
    if _is_private(imported):
        return _plain_title(imported)
    return storable(imported.staging.read("source")["title"])[:255]


def _plain_title(imported: Import) -> str:
    if isinstance(imported.summary, PhotoSummary):
        return "Photos"
    return "DICOM scans" if imported.has_dicom else "Scans"


def name_for(imported: Import) -> str:
    """Scans are never named after their upload, since any file or folder may be one patient's."""
    if imported.choices.name:
        return imported.choices.name
    if not (_is_private(imported) or isinstance(imported.summary, ScanSummary)):
        title = title_of(imported)
        return (archive_stem(title) or title)[:120]
    taken = Dataset.with_binned.filter(project=imported.project).values_list("name", flat=True)
    return unused_name(_plain_title(imported), set(taken))


def finish(imported: Import, change: ChangeSet | None, notes: Iterable[str]) -> None:
    """Call it in the transaction that makes the change, if the import made one."""
    imported.stage, imported.notes = Stage.DONE, list(map(storable, notes))
    imported.change = change
    if change is None:
        imported.notes.append("Nothing changed, so no version was made.")
        # It is the base for the next import only as long as the one that it repeats stands.
        imported.change_id = earlier_imports(imported).values_list("change", flat=True).last()
    imported.save(update_fields=["stage", "notes", "labels", "masks", "change"])
    imported.staging.remove()


def _give_job(imported: Import, phase: Phase) -> None:
    replaced = imported.job_id
    imported.job = lifecycle.start(imported.project, Queue.QUICK, phase)
    imported.save()
    Job.objects.filter(pk=replaced).delete()


def import_of(work: Work) -> Import:
    return Import.objects.select_related("dataset").get(job=work.task.job_id)


def report(imported: Import, finding: Finding, problems: Iterable[Problem]) -> None:
    ImportProblem.objects.bulk_create(
        ImportProblem(
            imported=imported,
            finding=finding,
            path=storable(problem.path),
            reason=storable(problem.reason),
        )
        for problem in problems
    )


def storable(text: str | Path) -> str:
    return os.fsencode(text).decode(errors="replace").replace("\0", "")
