"""Deleting a patient: the one change that reaches back into earlier versions."""

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal

from labelpond_web.datasets.importing.privacy import Redactor
from labelpond_web.datasets.models import Case, ImportProblem, Version
from labelpond_web.datasets.services import free_disk, latest_version, masks_of, scan_counts, shown
from labelpond_web.jobs import lifecycle
from labelpond_web.projects.activity import log

# Sent within the transaction, once the rows have gone, with the `versions` that held the patient.
# Whatever was computed from those versions as a whole must be redone or deleted.
patient_deleted = Signal()


@transaction.atomic
def delete_patient(case: Case, user: User) -> None:
    """Also those of its name that it replaced."""
    dataset = case.dataset
    lifecycle.hold(dataset)
    latest_version(dataset)
    cases = dataset.cases.filter(name=case.name)
    versions = list(Version.objects.filter(references__case__in=cases).distinct())
    cases.delete()
    for version in versions:
        version.counts = shown(scan_counts(masks_of(version)))
        version.save(update_fields=["counts"])
    _forget_name(case)
    patient_deleted.send(sender=Case, versions=versions)
    log(dataset.project_id, user, f"deleted a patient from “{dataset}”")
    free_disk()


def _forget_name(case: Case) -> None:
    hide = Redactor([case.name]).hide
    problems = ImportProblem.objects.filter(imported__dataset=case.dataset)
    naming = (
        each.pk for each in problems if each.path == case.name or hide(str(each)) != str(each)
    )
    problems.filter(pk__in=list(naming)).delete()
    for imported in case.dataset.imports.all():
        imported.source = hide(imported.source)
        imported.folder = imported.folder if hide(imported.folder) == imported.folder else ""
        imported.save(update_fields=["source", "folder"])
    for version in case.dataset.versions.all():
        version.note = hide(version.note)
        version.save(update_fields=["note"])
