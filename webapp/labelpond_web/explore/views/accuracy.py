"""A run's accuracy by folder, date, camera or any other metadata."""

import numpy as np
from django.http import HttpResponse

from labelpond.annotation.metrics.decisions import ratio
from labelpond.annotation.reading.metadata import DATE
from labelpond.measures import Metric
from labelpond_web.explore.alignment import places_in
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.metadata import MetadataColumn, MetadataTable
from labelpond_web.explore.metadata_indexes import metadata_table
from labelpond_web.explore.mistakes import photo_counts
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.frame import run_tab
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

MOST_GROUPS = 500
PERIODS = {"year": len("2024"), "month": len("2024-05")}
FIGURES = {
    "photos": Metric("Test photos", "The group's test photos.", None, 0),
    "f": Metric("Micro F", "The harmonic mean of the group's precision and recall.", True),
    "precision": Metric("Precision", "Of all the tags given in the group, the right ones.", True),
    "recall": Metric("Recall", "Of all the group's true tags, those that were given.", True),
    "mistakes": Metric("Mistakes", "The group's false alarms and misses.", None, 0),
}


def accuracy_by_group(request: Request, run_id: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    table = metadata_table(tagging.run.dataset)
    choices = {f"meta.{name}": name for name in table.columns}
    if DATE in table.columns:
        choices |= {period: f"date, by {period}" for period in PERIODS}
    choices["folder"] = "folder"
    by = request.GET.get("by", "")
    by = by if by in choices else next(iter(choices))
    rows = _rows(tagging, table, by)
    columns = [Column("group", choices[by].capitalize()), *metric_columns(FIGURES)]
    return run_tab(
        request,
        tagging,
        "explore/accuracy.html",
        choices=choices,
        by=by,
        is_cut=len(rows) == MOST_GROUPS,
        most=MOST_GROUPS,
        table=Table(request, "groups", columns, rows, sort="-photos", page_size=25),
    )


def _column(table: MetadataTable, by: str) -> MetadataColumn:
    if by in PERIODS:
        return table.columns[DATE].shortened(PERIODS[by])
    return table.folders if by == "folder" else table.columns[by.removeprefix("meta.")]


def _rows(tagging: Tagging, table: MetadataTable, by: str) -> list[Row]:
    """Each group's row leads to its mistakes in the browser."""
    column, counts = _column(table, by), photo_counts(tagging)
    codes = column.codes[places_in(table.photo_ids, counts.photo_ids)]
    photos, hits, wrong, missed = (
        np.bincount(codes, weights, len(column.values)).astype(np.int64)
        for weights in (None, counts.hits, counts.false_alarms, counts.misses)
    )
    figures = {
        "photos": photos,
        "f": ratio(2 * hits, 2 * hits + wrong + missed),
        "precision": ratio(hits, hits + wrong),
        "recall": ratio(hits, hits + missed),
        "mistakes": wrong + missed,
    }
    name, rows = DATE if by in PERIODS else by.removeprefix("meta."), []
    for code in np.argsort(-photos, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(photos))]:
        value = column.values[code]
        group = {"folder": value} if by == "folder" else {"metadata": {name: value}}
        filters = PhotoFilters(run=tagging.run.pk, outcome="mistakes").changed(**group)
        values = {key: each[code].item() for key, each in figures.items() if ~np.isnan(each[code])}
        url = filters.url(tagging.run.dataset_id) if value else ""
        rows.append(Row({"group": value or "(none)", **values}, url))
    return rows
