"""Deleting a patient: the one change that reaches back into earlier versions."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal

from labelpond_web.datasets import changes
from labelpond_web.datasets.importing.codes import last_code
from labelpond_web.datasets.importing.privacy import Redactor
from labelpond_web.datasets.models import Case, Dataset, ImportProblem, Version
from labelpond_web.datasets.models.datasets import shown_counts
from labelpond_web.datasets.services import free_disk
from labelpond_web.jobs import lifecycle
from labelpond_web.projects.activity import log

# Sent within the transaction, once the rows have gone, with the `versions` that held the patient.
# Whatever was computed from those versions as a whole must be redone or deleted.
patient_deleted = Signal()


@transaction.atomic
def delete_patient(case: Case, user: User) -> None:
    """Delete a case from every version, with the earlier cases of the same name."""
    dataset = case.dataset
    lifecycle.hold(dataset)
    changes.lock(dataset)
    dataset.refresh_from_db(fields=["last_code"])
    cases = dataset.cases.filter(name=case.name)
    versions = list(Version.objects.filter(references__case__in=cases).distinct())
    Dataset.with_binned.filter(pk=dataset.pk).update(last_code=last_code(dataset))
    cases.delete()
    for version in versions:
        version.counts = shown_counts(version.case_truth().counts())
        version.save(update_fields=["counts"])
    _forget_name(case)
    _forget_masks(dataset)
    patient_deleted.send(sender=Case, versions=versions)
    log(dataset.project_id, user, f"deleted a patient from “{dataset}”")
    free_disk()


def _forget_name(case: Case) -> None:
    problems = ImportProblem.objects.filter(imported__dataset=case.dataset)
    namesake = re.compile(rf"{re.escape(case.name)}[-_ ]\d+")  # a case that was held back
    held_back = filter(namesake.fullmatch, problems.values_list("path", flat=True))
    others = [*case.dataset.cases.values_list("name", flat=True), *held_back]
    hide = Redactor([case.name], others).hide
    naming = (
        each.pk for each in problems if each.path == case.name or hide(str(each)) != str(each)
    )
    problems.filter(pk__in=list(naming)).delete()
    for imported in case.dataset.imports.all():
        imported.source = hide(imported.source)
        imported.folder = imported.folder if hide(imported.folder) == imported.folder else ""
        imported.save(update_fields=["source", "folder"])
    for notes in (case.dataset.versions.all(), case.dataset.changes.all()):
        for pk, note in notes.values_list("pk", "note"):
            notes.filter(pk=pk).update(note=hide(note))


def _forget_masks(dataset: Dataset) -> None:
    cases = set(dataset.cases.values_list("pk", flat=True))
    for records in (dataset.changes.all(), dataset.imports.all()):
        for pk, masks in records.values_list("pk", "masks"):
            records.filter(pk=pk).update(masks=[pair for pair in masks if pair[0] in cases])
