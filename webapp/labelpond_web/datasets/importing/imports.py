"""An import's way from its start, through corrections and confirmation, to its end."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError, Problem
from labelpond_web.datasets.importing.choices import Choices
from labelpond_web.datasets.importing.manifest import archive_stem
from labelpond_web.datasets.importing.staging import Staging
from labelpond_web.datasets.models import Dataset, Finding, Import, ImportProblem, Stage
from labelpond_web.datasets.server_files import resolve_folder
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
    choices = imported.choices.changed(changes)
    reads_again = not (imported.job.is_done and choices.reads_like(imported.choices))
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
    if not imported.job.is_done:
        raise InputError("The files have not been read.")
    accept(imported)
    _give_job(imported, import_phase(imported.target.kind))


def import_phase(kind: str) -> Phase:
    return Phase(f"import.{kind}", [{}])


def accept(imported: Import) -> None:
    """Give it a dataset, and record as much of where it came from as can name no patient."""
    imported.source = title_of(imported)
    imported.folder = "" if _is_private(imported) else imported.staging.read("source")["folder"]
    imported.dataset = imported.dataset or imported.project.datasets.create(
        name=name_for(imported), kind=imported.summary["kind"]
    )
    imported.stage = Stage.IMPORTING
    imported.save()


def _is_private(imported: Import) -> bool:
    return imported.uses_codes or imported.summary.get("has_dicom", False)


def title_of(imported: Import) -> str:
    if _is_private(imported):
        return "DICOM scans" if imported.summary["has_dicom"] else "Scans"
    return storable(imported.staging.read("source")["title"])[:255]


def name_for(imported: Import) -> str:
    title = title_of(imported)
    return imported.choices.name or (archive_stem(title) or title)[:120]


def finish(imported: Import, notes: Iterable[str]) -> None:
    """Call it in the transaction that adds the version."""
    notes = list(map(storable, notes))
    Import.objects.filter(pk=imported.pk).update(stage=Stage.DONE, notes=notes)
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
