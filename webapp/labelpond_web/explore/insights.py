"""A photo dataset's page of concept counts, co-occurrence and duplicates."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Split
from labelpond.measures import Metric
from labelpond_web.datasets.models import Dataset, Version
from labelpond_web.datasets.photos import Tile
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore.charts import concept_counts, cooccurrence
from labelpond_web.explore.models import Insight
from labelpond_web.explore.pages import photo_dataset
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.projects.access import Request
from labelpond_web.results.annotation.evidence import labelled_tiles
from labelpond_web.ui.tables import Column, Row, Table

GROUPS_PER_PAGE = 8
PHOTOS_PER_GROUP = 6
CONCEPT_COLUMNS = [
    Column("concept", "Concept"),
    Column("photos", "Photos", Metric("Photos", "Labelled photos with the concept.", None, 0)),
    Column("train", "Train", Metric("Train", "Training photos with the concept.", None, 0)),
    Column("test", "Test", Metric("Test", "Test photos with the concept.", None, 0)),
    Column("companion", "Most often with"),
    Column("share", "In this share", Metric("Share", "Of its photos, those with both.", None, 2)),
]


@dataclass(frozen=True)
class DuplicateGroup:
    size: int
    exact: bool
    leaks: bool
    disputed: bool
    tiles: list[Tile]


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
    insight = Insight.objects.filter(version=version).first() or request_insight(version)
    context: dict[str, Any] = {"dataset": dataset, "insight": insight}
    if insight.content:
        found, known = Insights.load(path_of(insight.content)), version.photo_labels
        context |= _concepts(request, dataset, found, known) | _duplicates(request, found, known)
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


def _duplicates(request: Request, found: Insights, known: PhotoLabels) -> dict[str, Any]:
    kinds = {
        "exact": found.exact,
        "near": ~found.exact,
        "leaking": found.leaked > 0,
        "disputed": found.disputed,
    }
    chosen = np.flatnonzero(kinds.get(request.GET.get("kind", ""), np.ones_like(found.exact)))
    chosen = chosen[np.argsort(found.leaked[chosen] == 0, kind="stable")]
    page = Paginator(chosen, GROUPS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        "kinds": {kind: int(groups.sum()) for kind, groups in kinds.items()},
        "group_count": len(found.exact),
        "leaked": int(found.leaked.sum()),
        "page": page,
        "groups": _groups(found, known, list(page)),
    }


def _groups(found: Insights, known: PhotoLabels, indices: list[int]) -> list[DuplicateGroup]:
    shown = [_representatives(found.group(index), known.labels.split) for index in indices]
    rows = [row for group in shown for row in group]
    splits = [Split(known.labels.split[row]).name.capitalize() for row in rows]
    tiles = iter(labelled_tiles(known.photo_ids[rows], known, splits))
    return [
        DuplicateGroup(
            len(found.group(index)),
            bool(found.exact[index]),
            bool(found.leaked[index]),
            bool(found.disputed[index]),
            [next(tiles) for _ in group],
        )
        for index, group in zip(indices, shown, strict=True)
    ]


def _representatives(rows: np.ndarray, split: np.ndarray) -> list[int]:
    """A few of a group's photos, with one from each split that it reaches."""
    firsts = rows[np.unique(split[rows], return_index=True)[1]]
    return list(dict.fromkeys([*firsts, *rows[:PHOTOS_PER_GROUP]]))[:PHOTOS_PER_GROUP]
