"""A run or a comparison as one HTML file that needs no server and no network."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from labelpond.annotation.metrics import CONCEPT_METRICS
from labelpond.errors import InputError
from labelpond.measures import Metric
from labelpond.segmentation.metrics import METRICS as CASE_METRICS
from labelpond_web.comparisons.views.compare import chosen_runs, findings, requested_comparison
from labelpond_web.comparisons.views.report_table import ReportTable
from labelpond_web.comparisons.views.tables import settings_of
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.charts import ranked_bars
from labelpond_web.results.notes import photo_notes
from labelpond_web.results.segmentation.digest import cases_of
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, metric_columns

ASSETS = {
    "style": "labelpond/site.css",
    "plotly": "plotly/plotly.min.js",
    "charts": "labelpond/charts.js",
}

Items = dict[str, Mapping[str, Any]]  # the metrics of each concept or case


def comparison_report(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    comparison = requested_comparison(request, chosen_runs(dataset, request.GET))
    if comparison.waiting_for:
        raise InputError("The runs are still being resampled. Try again when that has finished.")
    context = findings(request, comparison, is_report=True)
    return _download(request, "comparison_report", dataset, f"Comparison on {dataset}", context)


def run_report(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, pk=run_id)
    if not run.job.is_done:
        raise InputError(f"{run} has not finished.")
    metrics = run.engine.metrics
    context = {
        "run": run,
        "figures": [
            (metric, run.metrics[key]) for key, metric in metrics.items() if key in run.metrics
        ],
        "validation": [
            (metrics[key], run.validation[key]) for key in metrics if key in run.validation
        ],
        "settings": settings_of(run).items(),
        **(_photos(run) if run.dataset.kind == Kind.PHOTOS else _scans(run)),
    }
    return _download(request, "run_report", run.dataset, run.name, context)


def _photos(run: Run) -> dict[str, Any]:
    result = run.annotation
    section = _section("Concepts", "concept", CONCEPT_METRICS, result.concepts)
    sections = [section] if result.concepts else []
    return {"sections": sections, "problems": result.problems, "notes": photo_notes(result)}


def _scans(run: Run) -> dict[str, Any]:
    regions: dict[str, Items] = {}
    results = cases_of(run)
    for outcome in results.outcomes:
        for region, scores in outcome.metrics.items():
            regions.setdefault(region, {})[outcome.case] = scores
    return {
        "sections": [
            _section(f"Cases: {region}", "case", CASE_METRICS, cases)
            for region, cases in regions.items()
        ],
        "notes": results.notes,
        "problems": [(each.case, each.error) for each in results.failures],
    }


def _section(
    title: str, item: str, catalogue: Mapping[str, Metric], items: Items
) -> dict[str, Any]:
    defined = {key for each in items.values() for key, value in each.items() if value is not None}
    metrics = {key: metric for key, metric in catalogue.items() if key in defined}
    main = next(iter(metrics), next(iter(catalogue)))
    values = {name: each[main] for name, each in items.items() if each.get(main) is not None}
    columns = [Column("name", item.title()), *metric_columns(metrics)]
    rows = [Row({**each, "name": name}) for name, each in items.items()]
    return {
        "title": title,
        "chart": ranked_bars(values, item, catalogue[main].title, {}),
        "table": ReportTable(columns, rows, "name"),
    }


def _download(
    request: Request, template: str, dataset: Dataset, title: str, context: dict[str, Any]
) -> HttpResponse:
    assets = {
        name: Path(str(finders.find(path))).read_text("utf-8") for name, path in ASSETS.items()
    }
    context |= {
        "dataset": dataset,
        "title": title,
        "assets": assets,
        "made_by": version("labelpond"),
    }
    name = f"{slugify(title, allow_unicode=True) or 'report'}.html"
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return TemplateResponse(request, f"comparisons/{template}.html", context, headers=headers)
