"""An installation with one large dataset of scans: making it, and visiting its pages."""

import time

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from benchmarks.scale import data
from benchmarks.scale.growth import Cost, Costs, Visits
from benchmarks.scale.jobs import finish_jobs, imported, total, upload
from benchmarks.scale.pages import client_of, urls_for, visit_all, visit_preview
from labelpond_web.datasets.importing import imports
from labelpond_web.projects.services import create_project
from labelpond_web.reviews.services import start_review
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import apply_model, launch

STEP = 3
FITTED_ON = 4


def build(count: int) -> tuple[Costs, Visits]:
    """What its jobs cost, and the pages of the import's preview."""
    owner, archive = User.objects.create_superuser("owner"), settings.HOME / "scans.zip"
    project = create_project(owner, "Scans")
    small = imported(project, owner, data.as_zip(data.scans(FITTED_ON, STEP, seed=1), archive))
    source = launch(small, owner, "trained", {"folds": 2, "trees": 50})
    finish_jobs()
    source.refresh_from_db()

    waiting = upload(project, owner, data.as_zip(data.scans(count, STEP), archive))
    reading = finish_jobs()
    preview = visit_preview(owner, import_id=waiting.pk, index=0, key=0)
    imports.confirm(waiting)
    costs = {"Import": total(reading, finish_jobs())}

    run = apply_model(source, waiting.target, owner)
    costs["Apply a model and score"] = total(finish_jobs())
    client, started = client_of(owner), time.process_time()
    assert sum(map(len, client.get(reverse("run-masks", args=[run.pk])).streaming_content))
    costs["Export masks"] = Cost(time.process_time() - started)
    launch(run.dataset, owner, "paper")
    costs["Segment with the paper's recipe and score"] = total(finish_jobs())
    run.refresh_from_db()
    start_review(run, owner, [owner], "worst", count)
    return costs, preview


def urls() -> dict[str, str]:
    run, rival = Run.objects.get(origin=Origin.APPLIED), Run.objects.get(preset="paper")
    review, result = run.reviews.get(), run.cases.first()
    ids = {
        "project_id": run.dataset.project_id,
        "dataset_id": run.dataset_id,
        "job_id": run.job_id,
        "run_id": run.pk,
        "review_id": review.pk,
        "verdict_id": review.verdicts.first().pk,
        "result_id": result.pk,
        "reference_id": result.reference_id,
        "kind": "result",
        "pk": result.pk,
    }
    both = [f"?run={run.pk}&run={rival.pk}"]
    queries = dict.fromkeys(("compare", "comparison-report", "api:compare_runs"), both)
    return urls_for(ids, queries | {"layer": ["?grid=flair"]})


def visit() -> Visits:
    return visit_all(User.objects.get(), urls())
