"""A dataset's runs, ranked."""

from typing import Any

from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond.measures import Metric
from labelpond_web.datasets.models import Dataset, Finding, ImportProblem
from labelpond_web.projects.access import Request, reach
from labelpond_web.runs.engines import ENGINES, Engine
from labelpond_web.runs.models import Run, main_region
from labelpond_web.ui.tables import Column, Row, Table

SECONDS = Metric("Seconds", "From the run's start to its end.", None, digits=1)
DETAILS = [
    Column("seconds", SECONDS.title, SECONDS),
    Column("preset", "Preset"),
    Column("version", "Data version"),
    Column("by", "Launched by"),
    Column("launched", "Launched (UTC)"),
    Column("note", "Note"),
]


def leaderboard(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    engine = ENGINES[dataset.kind]
    every = list(dataset.runs.select_related("job", "version", "created_by"))
    runs = [run for run in every if _passes_filters(run, request)]
    has_versions = len({run.version_id for run in runs}) > 1
    regions = sorted({main_region(run) for run in runs if run.metrics}) or [""]
    defaults = [
        *list(engine.metrics)[: 4 if len(regions) == 1 else 1],
        "seconds",
        "note",
        *(["version"] if has_versions else []),
    ]
    shown, offered = request.GET.getlist("show") or defaults, _columns(engine)
    columns = [Column("name", "Run"), Column("state", "State")]
    for column in offered:
        if column.key in shown:
            columns += _by_region(column, regions) if column.key in engine.metrics else [column]
    rows = [Row(_values(run), run.get_absolute_url()) for run in runs]
    table = Table(request, "runs", columns, rows, page_size=50)
    context = {
        "dataset": dataset,
        "has_runs": bool(every),
        "has_versions": has_versions,
        "is_busy": any(run.job.is_active for run in every),
        "table": table,
        "rows": list(zip((row.values["run"] for row in table.page), table.body(), strict=True)),
        "offered": [(column, column.key in shown) for column in offered],
        "presets": sorted({run.preset for run in every} - {""}),
        "problems": _left_out(dataset),
    }
    return TemplateResponse(request, "runs/leaderboard.html", context)


def _by_region(column: Column, regions: list[str]) -> list[Column]:
    """Repeat a column for each region, since figures for different regions never share one."""
    assert column.metric
    return [
        Column(_key(column.key, region), column.metric.of(region).title, column.metric)
        for region in regions
    ]


def _key(metric: str, region: str) -> str:
    return f"{metric}:{region}" if region else metric


def _left_out(dataset: Dataset) -> int:
    """Count the files and rows that the latest import could not use."""
    findings = (Finding.SKIPPED, Finding.READING)
    return ImportProblem.objects.filter(
        imported=dataset.imports.last(), finding__in=findings
    ).count()


def _passes_filters(run: Run, request: Request) -> bool:
    is_preset = request.GET.get("preset", "") in ("", run.preset)
    return is_preset and (run.is_starred or "starred" not in request.GET)


def _columns(engine: Engine) -> list[Column]:
    key, headline = next(iter(engine.metrics.items()))
    metrics = [Column(name, metric.title, metric) for name, metric in engine.metrics.items()]
    return [
        *metrics,
        Column(f"validation-{key}", f"Validation {headline.title}", headline),
        *DETAILS,
    ]


def _values(run: Run) -> dict[str, Any]:
    return {
        **{_key(key, main_region(run)): value for key, value in run.metrics.items()},
        **{f"validation-{key}": value for key, value in run.validation.items()},
        "run": run,
        "name": run.name,
        "state": run.job.get_state_display(),
        "seconds": run.job.seconds,
        "preset": run.preset,
        "version": run.version.number,
        "by": run.created_by and run.created_by.username,
        "launched": f"{run.job.created:%Y-%m-%d %H:%M}",
        "note": run.note,
    }
