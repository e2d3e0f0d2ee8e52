"""An installation whose one segmentation run has many cases, which are copies of a few."""

import shutil
from copy import copy
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from benchmarks.scale.growth import Visits
from benchmarks.scale.jobs import finish_jobs, imported
from benchmarks.scale.pages import urls_for, visit_all
from labelpond.segmentation.phantoms import write_phantoms
from labelpond_web.projects.services import create_project
from labelpond_web.results.segmentation.digest import Digest, outcomes_of
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import launch

ORIGINALS = 4
DOWNLOADS = ("run-masks", "run-report", "export-file", "api:export_dataset")


def build(count: int) -> None:
    owner, folder = User.objects.create_superuser("owner"), settings.HOME / "phantoms"
    write_phantoms(folder, ORIGINALS)
    archive = Path(shutil.make_archive(str(folder), "zip", folder))
    run = launch(imported(create_project(owner, "Scans"), owner, archive), owner, "glioma")
    finish_jobs()
    originals = list(run.cases.prefetch_related("reference__case__scans"))
    with transaction.atomic():
        for number in range(ORIGINALS, count):
            result, name = originals[number % ORIGINALS], f"p{number // 2}_visit{number % 2}"
            case = _copied(result.reference.case, name=name)
            for scan in result.reference.case.scans.all():
                _copied(scan, case=case)
            outcome_json = result.outcome.model_copy(update={"case": name}).model_dump_json()
            _copied(
                result, reference=_copied(result.reference, case=case), outcome_json=outcome_json
            )
        Digest.of(outcomes_of(run)).save(run)


def visit() -> Visits:
    run = Run.objects.get()
    result = run.cases.get(reference__case__name="p4_visit0")
    ids = {"dataset_id": run.dataset_id, "run_id": run.pk, "reference_id": result.reference_id}
    sorts = ["", "?cases-sort=confidence", "?cases-find=visit1", "?metrics=all&region=tumour+core"]
    urls = urls_for(ids, {"run": sorts}) | {"case-result": result.get_absolute_url()}
    pages = {name: url for name, url in urls.items() if name not in DOWNLOADS}
    return visit_all(User.objects.get(), pages)


def _copied(row: Any, **changes: object) -> Any:
    row = copy(row)
    row.pk = None
    for name, value in changes.items():
        setattr(row, name, value)
    row.save()
    return row
