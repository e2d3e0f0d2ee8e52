"""Starting sweeps, and their results."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.comparison.grid import expand
from labelpond.errors import InputError
from labelpond.measures import Metric
from labelpond_web.comparisons.forms import SweepForm
from labelpond_web.comparisons.models import Sweep, Trial
from labelpond_web.comparisons.ranking import SweepRanking, rank
from labelpond_web.comparisons.services import sweeps as services
from labelpond_web.comparisons.views.compare import compare_url
from labelpond_web.comparisons.views.heat_map import heat_map
from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.models import State
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, text_order

RUNS_COMPARED = 10
RANK = Column("rank", "Rank", Metric("Rank", "By the validation score.", False, 0))
RUNS = Column("runs", "Runs", Metric("Runs", "The number that it has launched.", None, 0))


def sweeps(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    size = Count("trials", filter=Q(trials__run__in_bin_until=None))
    every = dataset.sweeps.select_related("job", "created_by").annotate(size=size)
    columns = [Column("name", "Sweep"), RUNS, Column("by", "By"), Column("on", "Started (UTC)")]
    rows = [
        Row(
            {"name": s.name, "runs": s.size, "by": s.created_by, "on": f"{s.job.created:%F %R}"},
            s.get_absolute_url(),
        )
        for s in every.order_by("-pk")
    ]
    context = {"dataset": dataset, "table": Table(request, "sweeps", columns, rows), "any": rows}
    return TemplateResponse(request, "comparisons/sweeps.html", context)


def new_sweep(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    registry, is_post = ENGINES[dataset.kind].presets, request.method == "POST"
    form = SweepForm(registry, request.POST or request.GET, submitted=is_post)
    if form.is_valid():
        options = {key: form.cleaned_data[key] for key in ("name", "seed")}
        try:
            sweep = services.start_sweep(
                dataset, request.user, form.presets, form.values, **options
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(sweep)
    context = {"dataset": dataset, "form": form, **_preview(form)}
    return TemplateResponse(request, "comparisons/new_sweep.html", context)


def _preview(form: SweepForm) -> dict[str, Any]:
    try:
        combinations, invalid = expand(form.registry, form.presets, form.values)
    except InputError as error:
        return {"refusal": str(error)}
    downloads = {k: n for each in combinations for k, n in each.method.pending_downloads().items()}
    return {"size": len(combinations), "invalid": invalid, "downloads": downloads}


def sweep(request: Request, sweep_id: int) -> HttpResponse:
    sweep = reach(request.user, Sweep.objects.select_related("job", "dataset"), pk=sweep_id)
    trials = list(sweep.trials.filter(run__in_bin_until=None).select_related("run__job"))
    runs = [trial.run for trial in trials]
    ranking = rank(sweep.dataset, runs)
    ranks, axes = ranking.ranks(), _axes(request, sweep)
    leaders = [*ranks, *(run for run in ranking.test if run not in ranks)][:RUNS_COMPARED]
    context = {
        "sweep": sweep,
        "ranking": ranking,
        "size": len(runs),
        "active": sum(run.job.is_active for run in runs),
        "cancelled": sum(run.job.state == State.CANCELLED for run in runs),
        "axes": axes,
        "chart": heat_map(
            ranking, trials, {key: sorted(sweep.axes[key], key=text_order) for key in axes}
        ),
        "table": _table(request, sweep, trials, ranking, ranks),
        "leaders": leaders,
        "compare_url": len(leaders) > 1 and f"{compare_url(leaders)}&baseline={leaders[0].pk}",
    }
    return TemplateResponse(request, "comparisons/sweep.html", context)


def _axes(request: Request, sweep: Sweep) -> list[str]:
    """Return the heat map's columns, then its rows."""
    asked = [request.GET.get("columns", ""), request.GET.get("rows", "")]
    keys = dict.fromkeys(key for key in (*asked, *reversed(sweep.axes)) if key in sweep.axes)
    return list(keys)[:2]


def _table(
    request: Request,
    sweep: Sweep,
    trials: Sequence[Trial],
    ranking: SweepRanking,
    ranks: Mapping[Run, int],
) -> Table:
    columns = [
        Column("run", "Run"),
        RANK,
        *(Column(f"set-{key}", key) for key in sweep.axes),
        Column("validation", ranking.validation_metric.title, ranking.validation_metric, bar=True),
        Column("test", ranking.test_metric.title, ranking.test_metric),
        Column("state", "State"),
    ]
    rows = []
    for trial in trials:
        run = trial.run
        values = {f"set-{key}": text for key, text in trial.choices.items()}
        values |= {"run": run.name, "rank": ranks.get(run), "state": run.job.get_state_display()}
        values |= {"validation": ranking.validation.get(run), "test": ranking.test.get(run)}
        rows.append(Row(values, run.get_absolute_url(), styles={"state": run.job.state}))
    return Table(request, "runs", columns, rows, sort="rank", page_size=50)


@require_POST
def cancel_sweep(request: Request, sweep_id: int) -> HttpResponse:
    sweep = reach(request.user, Sweep, Role.EDITOR, pk=sweep_id)
    services.cancel_sweep(sweep)
    return redirect(sweep)


@require_POST
def resume_sweep(request: Request, sweep_id: int) -> HttpResponse:
    sweep = reach(request.user, Sweep, Role.EDITOR, pk=sweep_id)
    services.resume_sweep(sweep)
    return redirect(sweep)
