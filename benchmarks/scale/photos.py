"""An installation with one large dataset of photos: the stages that build it, and its pages."""

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from benchmarks.harness import peak_bytes
from benchmarks.scale import data
from benchmarks.scale.growth import Costs, Visits
from benchmarks.scale.jobs import (
    finish_jobs,
    imported,
    spent_seconds,
    supply_stand_ins,
    total,
    upload,
)
from benchmarks.scale.pages import client_of, urls_for, visit_all, visit_preview
from benchmarks.scale.stand_ins import PRESET
from labelpond_web.comparisons.models import Sweep
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.services import delete
from labelpond_web.explore.indexes import request_index
from labelpond_web.projects.models import Project
from labelpond_web.projects.services import create_project
from labelpond_web.results.annotation.downloads import request_export
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.services import judge_photo, start_review
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import apply_model, launch
from labelpond_web.teaching import services as teaching

FITTED_ON = 2000
REVIEWED = 500
TAUGHT, SCREENS = "ferry", 8


def begin(count: int) -> Costs:
    """Fit a model on a small dataset, which compiles every loop, and upload the large one."""
    owner, archive = User.objects.create_superuser("owner"), settings.HOME / "photos.zip"
    project = create_project(owner, "Photos")
    small = imported(project, owner, data.as_zip(data.tiny_photos(FITTED_ON, 1, 0.1), archive))
    supply_stand_ins(small)
    start_sweep(small, owner, [PRESET, "frequency"], {})
    finish_jobs()
    upload(project, owner, data.as_zip(data.tiny_photos(count), archive))
    return {}


def read() -> Costs:
    return {"Import: unpack and read": total(finish_jobs())}


def visit_import() -> Visits:
    return visit_preview(User.objects.get(), import_id=_import().pk, index=0, key=0)


def save() -> Costs:
    imports.confirm(_import())
    return {"Import: check and save": total(finish_jobs())}


def describe() -> Costs:
    supply_stand_ins(_dataset())
    return {}


def fit() -> Costs:
    launch(_dataset(), User.objects.get(), PRESET)
    steps = finish_jobs()
    return {
        "Fit on the training photos": steps["annotation.plan"] + steps["annotation.fit"],
        "Tag the test photos": steps["annotation.tag"],
        "Score them": steps["annotation.score"],
    }


def apply() -> Costs:
    apply_model(Sweep.objects.get().dataset.runs.get(preset=PRESET), _dataset(), User.objects.get())
    return {"Tag every photo with a small model, and score": total(finish_jobs())}


def export() -> Costs:
    run, costs = Run.objects.get(origin=Origin.APPLIED), {}
    for kind in ("tags", "sidecars", "scores"):
        request_export(run, kind)
        costs[f"Export every photo's {kind}"] = total(finish_jobs())
    delete(run.exports.get(kind="scores"))
    finish_jobs()
    return costs


def index_for_search() -> Costs:
    request_index(_dataset(), "siglip")
    return {"Index for search": total(finish_jobs())}


def index_for_teaching() -> Costs:
    teaching.begin(_dataset(), User.objects.get(), TAUGHT)
    return {"Index for teaching": total(finish_jobs())}


def prepare_pages() -> Costs:
    """Review some photos, and visit each page, so that those that need a job start it."""
    owner, run = User.objects.get(), Run.objects.get(origin=Origin.APPLIED)
    review = start_review(run, owner, [owner], "random", REVIEWED)
    for verdict in review.verdicts[: REVIEWED // 2]:
        judge_photo(verdict, verdict.item.proposed)
    client = client_of(owner)
    for url in (*urls().values(), _teaching_url()):
        client.get(url)
    return {}


def pages_jobs() -> Costs:
    return {f"A page's job, `{step}`": cost for step, cost in finish_jobs().items()}


def visit() -> tuple[Visits, list[float], int]:
    """Give each page's times, those of the next teaching screens, and the peak memory."""
    return visit_all(User.objects.get(), urls()), _screen_seconds(), peak_bytes()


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
        "browse": [
            *("", "?page=9999", "?concept=water&split=test", "?name=00"),
            *("?folder=000&meta.date=2021..", f"?like={ids['photo_id']}"),
        ],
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


def _screen_seconds() -> list[float]:
    """Time the answer to each screen together with the page that has the next one."""
    dataset, client, seconds = _dataset(), client_of(User.objects.get()), []
    known = dataset.photo_labels
    wanted = known.photo_ids[known.labels.answers([known.labels.concepts.index("boats")])[:, 0] > 0]
    client.get(_teaching_url())
    for _ in range(SCREENS):
        screen = dataset.teaching_screens.get(answered=None)
        ticked = np.intersect1d(screen.photo_ids, wanted).tolist()
        started = spent_seconds()
        page = client.post(screen.get_absolute_url(), {"photo": ticked}, follow=True)
        seconds.append(spent_seconds() - started)
        assert "Which photos show" in page.text
    return seconds


def _teaching_url() -> str:
    known = (dataset := _dataset()).photo_labels
    concept_id = known.concept_ids[known.labels.concepts.index(TAUGHT)]
    return reverse("teach-concept", args=[dataset.pk, concept_id])


def _import() -> Import:
    return Project.objects.get().imports.latest("pk")


def _dataset() -> Dataset:
    return _import().target
