"""An annotation run's page."""

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse

from labelpond.annotation.metrics import CONCEPT_METRICS, METRICS
from labelpond.measures import Metric
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.projects.access import Request
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.charts import ap_by_prevalence
from labelpond_web.results.views.annotation.frame import run_tab
from labelpond_web.runs.models import Origin, Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

HEADLINES = 5
PHOTOS_PER_PAGE = 18
TAGGED = Metric("Tagged", "The number of photos that were given the tag.", None, digits=0)


def overview(request: Request, run: Run) -> HttpResponse:
    tagging = Tagging(run)
    rows = _concept_rows(tagging)
    metrics = {**(CONCEPT_METRICS if run.metrics else {}), "tagged": TAGGED}
    columns = [Column("concept", "Concept"), *metric_columns(metrics)]
    if not run.metrics:
        columns[1] = Column("tagged", TAGGED.title, TAGGED)
    sort = "-ap" if run.metrics else "-tagged"
    page = Paginator(_photo_rows(request, tagging), PHOTOS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    photos = photos_in_order(tagging.photo_ids[list(page)])
    headline = run.metrics or run.validation
    return run_tab(
        request,
        tagging,
        "results/annotation/run.html",
        figures=[(METRICS[key], headline[key]) for key in METRICS if key in headline][:HEADLINES],
        metrics=_metrics_table(request, run),
        tagged=len(tagging.photo_ids),
        tested=len(tagging.test_rows),
        covered=sum(row.values.get("ap") is not None for row in rows),
        added=_photos_added(tagging),
        chart=ap_by_prevalence(rows),
        table=Table(request, "concepts", columns, rows, sort=sort, page_size=15),
        concepts=sorted(tagging.prediction.concepts, key=str.casefold),
        page=page,
        tiles=[
            Tile(photo, tagging.photo_url(row), badges=tagging.badges(row))
            for photo, row in zip(photos, page, strict=True)
        ],
    )


def _concept_rows(tagging: Tagging) -> list[Row]:
    prediction, metrics = tagging.prediction, tagging.result.concepts
    counts = tagging.given_counts
    return [
        Row(
            {"concept": name, "tagged": count, **metrics.get(name, {})}, tagging.concept_url(column)
        )
        for column, (name, count) in enumerate(zip(prediction.concepts, counts, strict=True))
    ]


def _metrics_table(request: Request, run: Run) -> Table:
    sets = {"Test": run.metrics, "Validation": run.validation}
    rows = [
        Row(
            {"Metric": metric.title, "Meaning": metric.help}
            | {name: values.get(key) for name, values in sets.items()},
            metric=metric,
        )
        for key, metric in METRICS.items()
        if any(key in values for values in sets.values())
    ]
    figures = [Column(name, name, Metric(name, "", None)) for name in sets if sets[name]]
    columns = [Column("Metric", "Metric"), *figures, Column("Meaning", "Meaning")]
    return Table(request, "metrics", columns, rows)


def _photo_rows(request: Request, tagging: Tagging) -> np.ndarray:
    """Return the rows of all photos, or of those with the chosen tag, the surest first."""
    prediction = tagging.prediction
    if (tag := request.GET.get("tag")) not in prediction.concepts:
        return np.arange(len(tagging.photo_ids))
    column = prediction.concepts.index(tag)
    rows = np.flatnonzero(prediction.decided[:, column])
    return rows[np.argsort(-prediction.scores[rows, column], kind="stable")]


def _photos_added(tagging: Tagging) -> int:
    """Return how many photos the dataset has gained since a model was applied to it."""
    current = tagging.run.dataset.current
    if tagging.run.origin != Origin.APPLIED or current is None or current == tagging.run.version:
        return 0
    return int((tagging.known.rows_of(current.photo_labels.photo_ids) < 0).sum())
