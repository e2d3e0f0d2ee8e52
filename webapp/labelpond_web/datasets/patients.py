"""Deleting a patient: the one change that reaches back into earlier versions."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from labelpond.segmentation.patients import patient_name, patient_of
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


def cases_of_patient(case: Case) -> QuerySet[Case]:
    """Return all visits of this case's patient, also those that only earlier versions hold."""
    cases = case.dataset.cases
    names = set(cases.values_list("name", flat=True))
    return cases.filter(name__in=[n for n in names if patient_of(n) == patient_of(case.name)])


@transaction.atomic
def delete_patient(case: Case, user: User) -> None:
    """Delete this case's patient, with all their visits, from every version."""
    dataset = case.dataset
    lifecycle.hold(dataset)
    changes.lock(dataset)
    dataset.refresh_from_db(fields=["last_code"])
    cases = cases_of_patient(case)
    names = {patient_name(case.name), *cases.values_list("name", flat=True)}
    versions = list(Version.objects.filter(references__case__in=cases).distinct())
    Dataset.with_binned.filter(pk=dataset.pk).update(last_code=last_code(dataset))
    cases.delete()
    for version in versions:
        version.counts = shown_counts(version.case_truth().counts())
        version.save(update_fields=["counts"])
    _forget_names(dataset, names)
    _forget_masks(dataset)
    patient_deleted.send(sender=Case, versions=versions)
    log(dataset.project_id, user, f"deleted a patient from “{dataset}”")
    free_disk()


def _forget_names(dataset: Dataset, names: set[str]) -> None:
    problems = ImportProblem.objects.filter(imported__dataset=dataset)
    any_name = "|".join(map(re.escape, names))
    namesake = re.compile(rf"(?:{any_name})[-_ ]\d+")  # a case that was held back
    held_back = filter(namesake.fullmatch, problems.values_list("path", flat=True))
    others = [*dataset.cases.values_list("name", flat=True), *held_back]
    hide = Redactor(names, others).hide
    naming = (each.pk for each in problems if each.path in names or hide(str(each)) != str(each))
    problems.filter(pk__in=list(naming)).delete()
    for imported in dataset.imports.all():
        imported.source = hide(imported.source)
        imported.folder = imported.folder if hide(imported.folder) == imported.folder else ""
        imported.save(update_fields=["source", "folder"])
    for notes in (dataset.versions.all(), dataset.changes.all()):
        for pk, note in notes.values_list("pk", "note"):
            notes.filter(pk=pk).update(note=hide(note))


def _forget_masks(dataset: Dataset) -> None:
    cases = set(dataset.cases.values_list("pk", flat=True))
    for records in (dataset.changes.all(), dataset.imports.all()):
        for pk, masks in records.values_list("pk", "masks"):
            records.filter(pk=pk).update(masks=[pair for pair in masks if pair[0] in cases])
