"""A segmentation run's page, one region at a time."""

from collections.abc import Mapping
from functools import lru_cache

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.measures import Metric
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.summary import Summary
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request
from labelpond_web.results.segmentation.digest import cases_of
from labelpond_web.results.views.segmentation import charts
from labelpond_web.results.views.segmentation.case_table import CaseRows, case_rows
from labelpond_web.results.views.segmentation.sheet import sheet_page
from labelpond_web.runs.models import Run
from labelpond_web.ui.charts import Figure
from labelpond_web.ui.links import link_with
from labelpond_web.ui.tables import Column, Row, Table

MAIN_METRICS = ("dice", "hd95", "sensitivity", "precision", "volume_ml", "reference_ml")
COUNT = Metric("Cases", "The cases for which the metric is defined.", None, 0)
PICTURES_SHOWN = 6
SUMMARY_FIGURES = {
    "mean": Metric("Mean", "Over cases.", None),
    "low": Metric("95% from", "The lower end of the mean's interval, over patients.", None),
    "high": Metric("95% to", "The upper end of the mean's interval, over patients.", None),
    "median": Metric("Median", "Over cases.", None),
    "count": COUNT,
}


def overview(request: Request, run: Run) -> HttpResponse:
    cases = cases_of(run)
    region = request.GET.get("region", "")
    region = region if region in cases.summaries else next(iter(cases.summaries), "")
    summary = cases.summaries.get(region, {})
    main = [key for key in MAIN_METRICS if key in summary]
    headline, shows_all = next(iter(main), "dice"), request.GET.get("metrics") == "all"
    listed = case_rows(run, cases, region)
    ranking, volumes = _charts(listed, headline) if main else (None, None)
    context = {
        "run": run,
        "cases": cases,
        "listed": listed,
        "ranking": ranking,
        "volumes": volumes,
        "sheet": sheet_page(cases, PICTURES_SHOWN),
        "can_retry": run.can_edit and run.job.tasks.filter(state=State.FAILED).exists(),
        "region": region,
        "regions": [(name, link_with(request, {"region": name})) for name in cases.summaries],
        "figures": [(METRICS[key], summary[key].mean) for key in main],
        "volume_cases": summary["volume_ml"].count if "volume_ml" in summary else 0,
        "main_metric": METRICS[headline],
        "most_drawn": charts.MOST_CASES_DRAWN,
        "shows_all": shows_all,
        "other_columns": link_with(request, {"metrics": None if shows_all else "all"}),
        "table": listed.table(request, summary if shows_all else main, headline),
        "summary": _summary_table(request, summary),
    }
    return TemplateResponse(request, "results/segmentation/run.html", context)


@lru_cache(maxsize=8)
def _charts(listed: CaseRows, headline: str) -> tuple[Figure, Figure | None]:
    ranking = charts.ranked_cases(listed.rows, headline, METRICS[headline].title)
    return ranking, charts.volumes(listed.rows)


def _summary_table(request: Request, summary: Mapping[str, Summary]) -> Table:
    figures = [Column(key, metric.title, metric) for key, metric in SUMMARY_FIGURES.items()]
    rows = [
        Row({"metric": METRICS[key].title, "meaning": METRICS[key].help, **vars(each)})
        for key, each in summary.items()
    ]
    columns = [Column("metric", "Metric"), *figures, Column("meaning", "Meaning")]
    return Table(request, "summary", columns, rows)
