"""A photo dataset's page of concept counts, co-occurrence and duplicates."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Split
from labelpond.measures import Metric
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore.filters import DUPLICATES
from labelpond_web.explore.insights import insight_into, kinds_of_group
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.explore.views.charts import concept_counts, cooccurrence
from labelpond_web.jobs.store import path_of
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
