"""A segmentation run's page, one region at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.measures import Metric
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.scoring import IN_PIXELS
from labelpond.segmentation.summary import Summary, summarise
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request
from labelpond_web.results.models import CaseResult
from labelpond_web.results.notes import case_notes
from labelpond_web.results.segmentation import charts
from labelpond_web.runs.models import Run
from labelpond_web.ui.links import link_with
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

MAIN_METRICS = ("dice", "hd95", "sensitivity", "precision", "volume_ml", "reference_ml")
STATUS_STYLES = {"failed": "error", "missed": "error", "did not converge": "warning"}
COUNT = Metric("Cases", "The cases for which the metric is defined.", None, 0)
SUMMARY_FIGURES = {
    "mean": Metric("Mean", "Over cases.", None),
    "low": Metric("95% from", "The lower end of the mean's interval, over patients.", None),
    "high": Metric("95% to", "The upper end of the mean's interval, over patients.", None),
    "median": Metric("Median", "Over cases.", None),
    "count": COUNT,
}


def overview(request: Request, run: Run) -> HttpResponse:
    results = list(run.cases.select_related("reference__case"))
    outcomes = [each.outcome for each in results]
    summaries = summarise(outcomes)
    region = request.GET.get("region", "")
    region = region if region in summaries else next(iter(summaries), "")
    summary = summaries.get(region, {})
    main = [key for key in MAIN_METRICS if key in summary]
    headline, shows_all = next(iter(main), "dice"), request.GET.get("metrics") == "all"
    rows = _rows(request, results, region, headline)
    context = {
        "run": run,
        "failures": [each for each in results if each.outcome.error],
        "can_retry": run.can_edit and run.job.tasks.filter(state=State.FAILED).exists(),
        "has_masks": any(each.mask for each in results),
        "folds": len({outcome.fold for outcome in outcomes} - {None}),
        "in_pixels": sum(IN_PIXELS in outcome.notes for outcome in outcomes),
        "notes": case_notes(outcome.notes for outcome in outcomes),
        "region": region,
        "regions": [(name, link_with(request, {"region": name})) for name in summaries],
        "figures": [(METRICS[key], summary[key].mean) for key in main],
        "volume_cases": summary["volume_ml"].count if "volume_ml" in summary else 0,
        "cases": len(results),
        "mended": sum(bool(row.values["mended"]) for row in rows),
        "misses": sum(row.values["status"] == "missed" for row in rows),
        "main_metric": METRICS[headline],
        "ranking": main and charts.ranked_cases(rows, headline, METRICS[headline].title),
        "volumes": charts.volumes(rows),
        "shows_all": shows_all,
        "other_columns": link_with(request, {"metrics": None if shows_all else "all"}),
        "table": _cases_table(request, rows, list(summary) if shows_all else main, headline),
        "summary": _summary_table(request, summary),
    }
    return TemplateResponse(request, "results/segmentation/run.html", context)


def neighbours_in_table(request: Request, result: CaseResult) -> tuple[Row | None, Row | None]:
    """Return the rows before and after a case, as the table that links to it has them."""
    results = list(result.run.cases.select_related("reference__case"))
    region = request.GET.get("region") or next(iter(result.run.regions), "")
    rows = _cases_table(
        request, _rows(request, results, region, "dice"), list(METRICS), "dice"
    ).rows
    padded = [None, *rows, None]
    places = (place for place, row in enumerate(rows) if row.values["id"] == result.pk)
    place = next(places, None)
    return (None, None) if place is None else (padded[place], padded[place + 2])


def _rows(request: Request, results: Sequence[CaseResult], region: str, sort: str) -> list[Row]:
    """Each links to its case with the table's state, which Previous and Next then follow."""
    state = {"region": region, "cases-sort": request.GET.get("cases-sort", sort)}
    if find := request.GET.get("cases-find"):
        state["cases-find"] = find
    of_run = CaseResult.objects.filter(run__in={each.run_id for each in results})
    mended = set(of_run.exclude(edits=None).values_list("pk", flat=True))
    return [_row(each, region, urlencode(state), each.pk in mended) for each in results]


def _row(result: CaseResult, region: str, query: str, is_mended: bool) -> Row:
    outcome = result.outcome
    status = outcome.status(region)
    values = {"case": str(result), "region": region, "status": status, "fold": outcome.fold}
    values |= {
        "id": result.pk,
        "notes": " ".join(outcome.notes),
        "mended": "yes" if is_mended else "",
    }
    styles = {"status": STATUS_STYLES.get(status, "")}
    url = f"{result.get_absolute_url()}?{query}"
    return Row(values | outcome.metrics.get(region, {}), url, styles=styles)


def _cases_table(request: Request, rows: Sequence[Row], keys: Sequence[str], sort: str) -> Table:
    figures = metric_columns({key: METRICS[key] for key in keys})
    extras = [
        Column("fold", "Fold", replace(COUNT, help="The fold that held the case out.")),
        Column("status", "Status"),
        Column("mended", "Mended"),
        Column("region", "Region", is_export_only=True),
        Column("notes", "Notes", is_export_only=True),
    ]
    columns = [
        Column("case", "Case"),
        *(replace(column, bar=column.key == "dice") for column in figures),
        *(column for column in extras if any(row.values[column.key] for row in rows)),
    ]
    return Table(request, "cases", columns, rows, sort=sort)


def _summary_table(request: Request, summary: Mapping[str, Summary]) -> Table:
    figures = [Column(key, metric.title, metric) for key, metric in SUMMARY_FIGURES.items()]
    rows = [
        Row({"metric": METRICS[key].title, "meaning": METRICS[key].help, **vars(each)})
        for key, each in summary.items()
    ]
    columns = [Column("metric", "Metric"), *figures, Column("meaning", "Meaning")]
    return Table(request, "summary", columns, rows)
