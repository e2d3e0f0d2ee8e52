from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.annotation.metrics import CONCEPT_METRICS
from labelpond.measures import Metric
from labelpond.segmentation.metrics import METRICS
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request, reach
from labelpond_web.runs.models import Run
from labelpond_web.ui.charts import Figure, axis, figure, line, points, series_colour
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

# For each run, the headline metric of each concept or case.
ItemScores = dict[Run, dict[str, float | None]]


def compare(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    chosen = [pk for pk in request.GET.getlist("run") if pk.isdecimal()]
    runs = list(dataset.runs.filter(pk__in=chosen, job__state=State.DONE).order_by("pk"))
    if len(runs) < 2:
        messages.warning(request, "Select two or more finished runs to compare.")
        return redirect(dataset)
    is_photos = dataset.kind == Kind.PHOTOS
    noun, metric = ("concept", CONCEPT_METRICS["ap"]) if is_photos else ("case", METRICS["dice"])
    scores = {run: _by_concept(run) if is_photos else _by_case(run) for run in runs}
    overall = [Row({"run": run.name, **run.metrics}, run.get_absolute_url()) for run in runs]
    columns = [Column("run", "Run"), *metric_columns(runs[0].engine.metrics)]
    context = {
        "dataset": dataset,
        "noun": noun,
        "metric": metric,
        "overall": Table(request, "runs", columns, overall),
        "items": _item_table(request, noun, metric, scores),
        "chart": _against_first(metric, scores),
    }
    return TemplateResponse(request, "comparisons/compare.html", context)


def _by_concept(run: Run) -> dict[str, float | None]:
    return {name: metrics["ap"] for name, metrics in run.annotation.concepts.items()}


def _by_case(run: Run) -> dict[str, float | None]:
    results = run.cases.select_related("reference__case")
    return {str(result): result.headline.get("dice") for result in results}


def _item_table(request: Request, noun: str, metric: Metric, scores: ItemScores) -> Table:
    columns = [Column(str(run.pk), run.name, metric, bar=True) for run in scores]
    rows = [
        Row({noun: name, **{str(run.pk): each.get(name) for run, each in scores.items()}})
        for name in set().union(*scores.values())
    ]
    return Table(request, f"{noun}s", [Column(noun, noun.title()), *columns], rows, sort=noun)


def _against_first(metric: Metric, scores: ItemScores) -> Figure:
    (first, base), *others = scores.items()
    traces = [line("Equal", [0, 1], [0, 1], "var(--line-strong)", dash="dot")]
    for index, (run, each) in enumerate(others):
        names = [name for name in base if None not in (base[name], each.get(name))]
        x, y = [base[name] for name in names], [each[name] for name in names]
        traces.append(points(run.name, x, y, names, [], series_colour(index)))
    return figure(traces, axis(f"{metric.title} of {first}"), axis(metric.title))
