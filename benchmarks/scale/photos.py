"""An installation with one large dataset of photos: making it, and visiting its pages."""

from django.conf import settings
from django.contrib.auth.models import User

from benchmarks.scale import data
from benchmarks.scale.growth import Costs, Visits
from benchmarks.scale.jobs import finish_jobs, imported, supply_stand_ins, total, upload
from benchmarks.scale.pages import urls_for, visit_all, visit_preview
from benchmarks.scale.stand_ins import PRESET
from labelpond_web.comparisons.models import Sweep
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.services import delete
from labelpond_web.explore.indexes import request_index
from labelpond_web.projects.services import create_project
from labelpond_web.results.annotation.downloads import request_export
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.services import judge_photo, start_review
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import apply_model, launch

FITTED_ON = 2000
REVIEWED = 500
RUN_STAGES = ("plan", "fit", "tag", "score")


def build(count: int) -> tuple[Costs, Visits]:
    """What its jobs cost, and the pages of the import's preview."""
    owner, archive = User.objects.create_superuser("owner"), settings.HOME / "photos.zip"
    project = create_project(owner, "Photos")
    small = imported(project, owner, data.as_zip(data.photos(FITTED_ON, 1, 0.1), archive))
    supply_stand_ins(small)
    start_sweep(small, owner, [PRESET, "frequency"], {})
    finish_jobs()
    source = small.runs.get(preset=PRESET)

    waiting = upload(project, owner, data.as_zip(data.photos(count), archive))
    reading = finish_jobs()
    preview = visit_preview(owner, import_id=waiting.pk, index=0, key=0)
    imports.confirm(waiting)
    costs = {"Import": total(reading, finish_jobs())}

    dataset = Dataset.objects.get(pk=waiting.target.pk)
    request_index(dataset, "cedd")
    costs["Describe by CEDD and index"] = total(finish_jobs())
    supply_stand_ins(dataset)
    run = apply_model(source, dataset, owner)
    costs["Apply a model and score"] = total(finish_jobs())
    for kind in ("scores", "tags", "sidecars"):
        request_export(run, kind)
    costs["Export scores, tags and sidecars"] = total(finish_jobs())
    launch(dataset, owner, PRESET)
    steps = finish_jobs()
    costs |= {stage.title(): steps[f"annotation.{stage}"] for stage in RUN_STAGES}
    delete(run.exports.get(kind="scores"))
    costs["Free the disk after a deletion"] = total(finish_jobs())

    run.refresh_from_db()
    review = start_review(run, owner, [owner], "random", REVIEWED)
    for verdict in review.verdicts[: REVIEWED // 2]:
        judge_photo(verdict, verdict.item.proposed)
    return costs, preview


def urls() -> dict[str, str]:
    """The routes about one run are visited for a fitted one, and for the applied one."""
    sweep, applied = Sweep.objects.get(), Run.objects.get(origin=Origin.APPLIED)
    dataset = applied.dataset
    run = dataset.runs.get(origin=Origin.LAUNCHED)
    review, tagging = applied.reviews.first(), Tagging(run)
    ids = {
        "project_id": dataset.project_id,
        "dataset_id": dataset.pk,
        "import_id": dataset.imports.last().pk,
        "job_id": applied.job_id,
        "run_id": run.pk,
        "sweep_id": sweep.pk,
        "review_id": review.pk,
        "verdict_id": review.verdicts.last().pk,
        "comment_id": (run.comments.first() or add_comment(run, run.created_by, "A comment")).pk,
        "photo_id": tagging.photo_ids[-1],
        "column": tagging.prediction.concepts.index("water"),
        "kind": "photos",
    }
    both, against = f"?run={run.pk}&run={applied.pk}", f"?against={applied.pk}"
    queries = {
        "browse": ["", "?page=9999", "?concept=water&split=test", "?name=00"],
        "map-points": [],  # `scale_browsing` times them
        "run": ["", "?tag=water"],
        "disagreements": [against, f"{against}&concept=water"],
        **{name: [both] for name in ("compare", "comparison-report", "api:compare_runs")},
    }
    found = urls_for(ids, queries)
    column = Tagging(applied).prediction.concepts.index("water")
    of_applied = urls_for(ids | {"run_id": applied.pk, "column": column}, {})
    about_runs = {name: url for name, url in of_applied.items() if "/runs/" in url}
    return found | {f"{name}, applied": url for name, url in about_runs.items()}


def visit() -> Visits:
    return visit_all(User.objects.get(), urls())
