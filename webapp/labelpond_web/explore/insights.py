"""A photo dataset's page of concept counts, co-occurrence and duplicates."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.db import transaction
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Split
from labelpond.measures import Metric
from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore.charts import concept_counts, cooccurrence
from labelpond_web.explore.filters import DUPLICATES
from labelpond_web.explore.models import Insight
from labelpond_web.explore.pages import photo_dataset
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.projects.access import Request
from labelpond_web.ui.tables import Column, Row, Table

CONCEPT_COLUMNS = [
    Column("concept", "Concept"),
    Column("photos", "Photos", Metric("Photos", "Labelled photos with the concept.", None, 0)),
    Column("train", "Train", Metric("Train", "Training photos with the concept.", None, 0)),
    Column("test", "Test", Metric("Test", "Test photos with the concept.", None, 0)),
    Column("companion", "Most often with"),
    Column("share", "In this share", Metric("Share", "Of its photos, those with both.", None, 2)),
]


def insight_into(version: Version) -> Insight:
    return Insight.objects.filter(version=version).first() or request_insight(version)


@transaction.atomic
def request_insight(version: Version) -> Insight:
    """The version's insight, which is queued if there is none yet. It replaces earlier ones."""
    Dataset.objects.select_for_update().get(pk=version.dataset_id)
    if found := Insight.objects.filter(version=version).first():
        return found
    Insight.objects.filter(version__dataset=version.dataset_id).delete()
    job = lifecycle.start(version.dataset.project, Queue.QUICK, Phase("explore.insights", [{}]))
    return Insight.objects.create(version=version, job=job)


@step("explore.insights", "Counting concepts and finding duplicates")
def work_out(work: Work) -> Publish:
    wanted = Insight.objects.get(job=work.task.job_id)
    known, photos = wanted.version.photo_labels, wanted.version.dataset.photos
    marks = {pk: rest for pk, *rest in photos.values_list("pk", "content", "fingerprint")}
    hashes, fingerprints = zip(*(marks[pk] for pk in known.photo_ids.tolist()), strict=True)
    Insights.of(known.labels, hashes, fingerprints).save(work.scratch / "insights")
    key = work.store(work.scratch / "insights", ".safetensors")
    return lambda: Insight.objects.filter(pk=wanted.pk).update(content=key)


def insights(request: Request, dataset_id: int) -> HttpResponse:
    dataset, version = photo_dataset(request, dataset_id)
    insight = insight_into(version)
    context: dict[str, Any] = {"dataset": dataset, "insight": insight}
    if insight.content:
        found, known = Insights.load(path_of(insight.content)), version.photo_labels
        context |= _concepts(request, dataset, found, known) | _duplicates(found)
    return TemplateResponse(request, "explore/insights.html", context)


def _concepts(
    request: Request, dataset: Dataset, found: Insights, known: PhotoLabels
) -> dict[str, Any]:
    concepts, browse = known.labels.concepts, reverse("browse", args=[dataset.pk])
    train, test = found.counts[Split.TRAIN].tolist(), found.counts[Split.TEST].tolist()
    urls = [f"{browse}?{urlencode({'concept': concept})}" for concept in concepts]
    rows = []
    for column, shared in enumerate(found.shared.tolist()):
        total = train[column] + test[column]
        values = {"concept": concepts[column], "photos": total}
        values |= {"train": train[column], "test": test[column]}
        if shared:
            values |= {"companion": concepts[found.companions[column]], "share": shared / total}
        rows.append(Row(values, urls[column]))
    return {
        "table": Table(request, "concepts", CONCEPT_COLUMNS, rows, sort="-photos", page_size=10),
        "counts": concepts and concept_counts(found, concepts, urls),
        "cooccurrence": found.shared.any() and cooccurrence(found, concepts),
        "untrained": sum(bool(b) and not a for a, b in zip(train, test, strict=True)),
    }


def kinds_of_group(found: Insights) -> dict[str, np.ndarray]:
    """Say for each kind of duplicates which groups are of it."""
    return {
        "all": np.ones_like(found.exact),
        "exact": found.exact,
        "near": ~found.exact,
        "leaking": found.leaked > 0,
        "disputed": found.disputed,
    }


def _duplicates(found: Insights) -> dict[str, Any]:
    sizes = np.diff(found.starts)
    return {
        "kinds": [
            (kind, DUPLICATES[kind], int(groups.sum()), int(sizes[groups].sum()))
            for kind, groups in kinds_of_group(found).items()
            if groups.any()
        ],
        "spare": int((sizes - 1).sum()),
        "leaked": int(found.leaked.sum()),
    }
