"""The comparison page. Its URL has `run` for each run, and `baseline`, `measure` and `focus`."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.errors import InputError
from labelpond_web.comparisons.comparison import MOST_RUNS, Comparison, Mismatch, compare
from labelpond_web.comparisons.scoring.photos import disagreements_url
from labelpond_web.comparisons.views import charts, tables
from labelpond_web.comparisons.views.report_table import ReportTable
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.projects.access import Request, reach
from labelpond_web.runs.models import Run
from labelpond_web.ui.links import link_with
from labelpond_web.ui.tables import Table


def compare_page(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    runs = chosen_runs(dataset, request.GET)
    context: dict[str, Any] = {"dataset": dataset, "runs": runs}
    if len(runs) > 1 and (unfinished := [run for run in runs if not run.job.is_done]):
        context["unfinished"] = unfinished[0]
        return TemplateResponse(request, "comparisons/unfinished.html", context)
    try:
        comparison = requested_comparison(request, runs)
    except Mismatch as mismatch:
        context |= {"reason": str(mismatch), "sizes": mismatch.sizes.items()}
        return TemplateResponse(request, "comparisons/mismatch.html", context)
    except InputError as error:
        messages.warning(request, str(error))
        return redirect(dataset)
    context |= findings(request, comparison, is_report=False)
    return TemplateResponse(request, "comparisons/compare.html", context)


def compare_url(runs: list[Run]) -> str:
    query = [("run", run.pk) for run in runs]
    return reverse("compare", args=[runs[0].dataset_id], query=query)


def chosen_runs(dataset: Dataset, query: QueryDict) -> list[Run]:
    """Return the runs that the query names, oldest first since that is the default baseline."""
    ids = [pk for pk in query.getlist("run") if pk.isdecimal() and len(pk) < 18]
    runs = dataset.runs.filter(pk__in=ids[: MOST_RUNS + 1]).select_related("job")
    return list(runs.prefetch_related("version").order_by("pk"))


def requested_comparison(request: Request, runs: list[Run]) -> Comparison:
    return compare(runs, _named(request, "baseline", runs), request.GET.get("measure", ""))


def findings(request: Request, comparison: Comparison, *, is_report: bool) -> dict[str, Any]:
    """Return the context of findings.html. A report has whole tables, and no links."""
    run_set, baseline, others = comparison.run_set, comparison.baseline, comparison.others
    leader = max(others, key=lambda run: comparison.gain(comparison.mean(run)))
    focus = _named(request, "focus", others) or leader
    item_urls = {} if is_report else run_set.disagreement_urls(focus, baseline)
    run_urls = {} if is_report else {run: _details_url(request, run, baseline) for run in others}
    order = "-n" if run_set.sample == "photos" else tables.gap_key(focus)

    def table(name: str, content: tables.Content, sort: str = "", size: int = 20) -> object:
        if is_report:
            return ReportTable(*content, sort)
        return Table(request, name, *content, sort=sort, page_size=size)

    return {
        "comparison": comparison,
        "focus": focus,
        "focus_url": run_urls.get(focus) if run_set.sample == "photos" else "",
        "size": run_set.sizes()[baseline],
        "baseline_mean": comparison.mean(baseline),
        "table_template": "comparisons/report_table.html" if is_report else "ui/table.html",
        "tests": table("differences", tables.tests(comparison), size=MOST_RUNS),
        "items": table(f"{run_set.item}s", tables.items(comparison), order),
        "overall": table("runs", tables.overall(run_set.runs), size=MOST_RUNS),
        "parameters": table("parameters", tables.parameters(run_set.runs)),
        "intervals": charts.intervals(comparison, run_urls),
        "scatter": charts.scatter(comparison, focus, item_urls),
        "gaps": charts.gaps(comparison, focus, item_urls),
    }


def _named(request: Request, parameter: str, runs: list[Run]) -> Run | None:
    return next((run for run in runs if str(run.pk) == request.GET.get(parameter)), None)


def _details_url(request: Request, run: Run, baseline: Run) -> str:
    if run.dataset.kind == Kind.PHOTOS:
        return disagreements_url(run, baseline)
    return request.path + link_with(request, {"focus": run.pk})
