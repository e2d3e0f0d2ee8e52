"""Deletions that are immediate and final."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.db import transaction

from labelpond_web.datasets import patients
from labelpond_web.datasets.models import Case
from labelpond_web.datasets.services import delete
from labelpond_web.deletion.races import alone_in
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ReleasedFile
from labelpond_web.projects.models import InProject, Project
from labelpond_web.runs.models import Run
from labelpond_web.write_ahead_log import checkpoint


def delete_project(project: Project) -> None:
    delete_for_good(project.pk, project)


def delete_for_good(project_id: int, thing: InProject) -> None:
    def delete_afresh() -> None:
        for fresh in type(thing)._base_manager.filter(pk=thing.pk):
            delete(fresh)

    alone_in(project_id, delete_afresh)


def delete_patient(case: Case, user: User) -> None:
    _delete_cases(patients.delete_patient, case, user)


def delete_visit(case: Case, user: User) -> None:
    _delete_cases(patients.delete_visit, case, user)


def _delete_cases(delete_from: Callable[[Case, User], None], case: Case, user: User) -> None:
    def delete_afresh() -> None:
        for fresh in Case.objects.filter(pk=case.pk):
            delete_from(fresh, user)
        transaction.on_commit(checkpoint)  # or the log would still hold their rows
        # The files that an upgrade has replaced may hold the patient too.
        ReleasedFile.objects.exclude(kept_until=None).update(kept_until=None)

    alone_in(case.dataset.project_id, delete_afresh)


def bequeath_model(instance: Run, **_: object) -> None:
    """Give the runs derived from this one, which is being deleted, the model that they used."""
    derived = Run.with_binned.filter(source=instance)
    if job_ids := list(derived.values_list("job", flat=True)):
        derived.update(
            inherited_model=instance.predicting_model, inherited_version=instance.training_version
        )
        for job_id in job_ids:
            lifecycle.cancel(job_id)  # one that is under way still reads its source's results
