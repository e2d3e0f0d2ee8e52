"""Deleting a patient or a visit: the one change that reaches back into earlier versions."""

import re
from collections.abc import Callable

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

# These are sent within the transaction, before and after the `cases` go, with the `versions` that
# held them. Whatever was computed from those versions as a whole must be redone or deleted.
cases_going, cases_deleted = Signal(), Signal()


def cases_of_patient(case: Case) -> QuerySet[Case]:
    """Return all visits of this case's patient, also those that only earlier versions hold."""
    cases = case.dataset.cases
    names = set(cases.values_list("name", flat=True))
    return cases.filter(name__in=[n for n in names if patient_of(n) == patient_of(case.name)])


def cases_of_visit(case: Case) -> QuerySet[Case]:
    """Return this case, with the earlier and later cases of the same name."""
    return case.dataset.cases.filter(name=case.name)


def delete_patient(case: Case, user: User) -> None:
    """Delete this case's patient, with all their visits, from every version."""
    _delete(case, user, cases_of_patient)


def delete_visit(case: Case, user: User) -> None:
    """Delete this case from every version, and leave its patient's other visits."""
    _delete(case, user, cases_of_visit)


@transaction.atomic
def _delete(case: Case, user: User, select: Callable[[Case], QuerySet[Case]]) -> None:
    dataset = case.dataset
    lifecycle.hold(dataset)
    changes.lock(dataset)
    dataset.refresh_from_db(fields=["last_code"])
    cases = select(case)
    names = set(cases.values_list("name", flat=True))
    if is_whole_patient := cases.count() == cases_of_patient(case).count():
        names.add(patient_name(case.name))
    _forget_sources(dataset, cases)
    versions = list(Version.objects.filter(references__case__in=cases).distinct())
    Dataset.with_binned.filter(pk=dataset.pk).update(last_code=last_code(dataset))
    cases_going.send(sender=Case, cases=cases, versions=versions)
    cases.delete()
    for version in versions:
        version.counts = shown_counts(version.case_truth().counts())
        version.save(update_fields=["counts"])
    _forget_names(dataset, names)
    _forget_masks(dataset)
    cases_deleted.send(sender=Case, versions=versions)
    what = "patient" if is_whole_patient else "visit"
    log(dataset.project_id, user, f"deleted a {what} from “{dataset}”")
    free_disk()


def _forget_sources(dataset: Dataset, cases: QuerySet[Case]) -> None:
    """An upload or folder that brought no other case may be named after the patient."""
    others = dataset.cases.exclude(pk__in=cases).values("imported__source")
    own = cases.exclude(imported__source__in=others).values_list("imported__source", flat=True)
    sources = set(own)
    imports = dataset.imports.filter(source__in=sources)
    ImportProblem.objects.filter(imported__in=imports).delete()
    imports.update(source="", folder="")
    _hide_in_notes(dataset, Redactor(sources).hide)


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
        if hide(imported.source) != imported.source:  # the rest may be the given name
            _hide_in_notes(dataset, Redactor([imported.source]).hide)
            imported.source = ""
        imported.folder = imported.folder if hide(imported.folder) == imported.folder else ""
        imported.save(update_fields=["source", "folder"])
    _hide_in_notes(dataset, hide)


def _hide_in_notes(dataset: Dataset, hide: Callable[[str], str]) -> None:
    for notes in (dataset.versions.all(), dataset.changes.all()):
        for pk, note in notes.values_list("pk", "note"):
            notes.filter(pk=pk).update(note=hide(note))


def _forget_masks(dataset: Dataset) -> None:
    cases = set(dataset.cases.values_list("pk", flat=True))
    for records in (dataset.changes.all(), dataset.imports.all()):
        for pk, masks in records.values_list("pk", "masks"):
            records.filter(pk=pk).update(masks=[pair for pair in masks if pair[0] in cases])
