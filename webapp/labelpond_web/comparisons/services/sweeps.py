"""Launching a grid of runs."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.comparison.grid import expand
from labelpond.errors import InputError
from labelpond_web.comparisons.models import Sweep
from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue, State
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.activity import log
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.hub_models import check_allowed
from labelpond_web.runs.obstacles import Obstacles
from labelpond_web.runs.services import launch


@transaction.atomic
def start_sweep(
    dataset: Dataset,
    user: User | None,
    presets: Sequence[str],
    values: Mapping[str, Sequence[str]],
    *,
    seed: int = 0,
    name: str = "",
) -> Sweep:
    """`values` has the texts to try for each setting. Bad ones raise InputError."""
    if dataset.current is None:
        raise InputError("This dataset has not been imported yet.")
    presets = list(dict.fromkeys(presets))
    values = {key: list(dict.fromkeys(texts)) for key, texts in values.items() if texts}
    combinations, invalid = expand(ENGINES[dataset.kind].presets, presets, values)
    if len(combinations) < 2:
        raise InputError("That is a single run. Choose several presets, or several values.")
    obstacles = Obstacles(dataset)
    for each in combinations:
        check_allowed(each.method)
        if obstacle := obstacles.to(each.method):
            raise InputError(f"{each.preset}: {obstacle}")
    varied = " × ".join(key for key, texts in values.items() if len(texts) > 1)
    sweep = dataset.sweeps.create(
        job=lifecycle.start(dataset.project, Queue.RUNS, Phase("sweep.plan", [{}])),
        name=(name or ": ".join(filter(None, [", ".join(presets), varied])))[:120],
        presets=presets,
        values=list(values.items()),
        seed=seed,
        left_out=[(problem.path, problem.reason) for problem in invalid],
        created_by=user,
    )
    log(dataset.project_id, user, f"started the sweep “{sweep}” on “{dataset}”")
    return sweep


@transaction.atomic
def launch_trials(sweep: Sweep) -> None:
    for each in sweep.combinations():
        run = launch(sweep.dataset, sweep.created_by, each.preset, each.changes, seed=sweep.seed)
        sweep.trials.create(run=run, choices={**each.changes, "preset": each.preset})


@transaction.atomic
def cancel_sweep(sweep: Sweep) -> None:
    lifecycle.cancel(sweep.job_id)
    for job_id in sweep.trials.values_list("run__job", flat=True):
        lifecycle.cancel(job_id)


@transaction.atomic
def resume_sweep(sweep: Sweep) -> None:
    """Queue its cancelled runs again. What they had finished is kept."""
    cancelled = sweep.trials.filter(run__job__state=State.CANCELLED, run__in_bin_until=None)
    for job_id in cancelled.values_list("run__job", flat=True):
        lifecycle.retry(job_id)
