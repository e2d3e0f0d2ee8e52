"""An annotation run's page."""

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.annotation.metrics import CONCEPT_METRICS, METRICS
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.projects.access import Request
from labelpond_web.results.annotation.charts import ap_by_prevalence
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns


def overview(request: Request, run: Run) -> HttpResponse:
    tagging = Tagging(run)
    result = tagging.result
    rows = [
        Row({"concept": name, **result.concepts.get(name, {})}, tagging.concept_url(column))
        for column, name in enumerate(tagging.prediction.concepts)
    ]
    columns = [
        Column("concept", "Concept"),
        *metric_columns(CONCEPT_METRICS if run.metrics else {}),
    ]
    page = Paginator(np.arange(len(tagging.photo_ids)), 18).get_page(request.GET.get("page"))
    photos = photos_in_order(tagging.photo_ids[list(page)])
    context = {
        "run": run,
        "result": result,
        "figures": [(METRICS[key], run.metrics[key]) for key in METRICS if key in run.metrics],
        "validation": [(METRICS[key], value) for key, value in run.validation.items()],
        "tested": len(tagging.test_rows),
        "covered": sum(row.values.get("ap") is not None for row in rows),
        "chart": ap_by_prevalence(rows),
        "table": Table(request, "concepts", columns, rows, sort="-ap", page_size=15),
        "page": page,
        "tiles": [
            Tile(photo, tagging.photo_url(row), badges=tagging.badges(row))
            for photo, row in zip(photos, page, strict=True)
        ],
    }
    return TemplateResponse(request, "results/annotation/run.html", context)
