"""Scoring a run's predictions again, against the dataset's current version."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond_web.comparisons.comparison import check_comparable
from labelpond_web.datasets.changes import current_version
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ACTIVE, Queue, State
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.activity import log
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import unused_name

INHERITED = ("preset", "parameters", "settings", "changes", "seed", "mask_schema")


@transaction.atomic
def rescore(source: Run, user: User | None) -> Run:
    """A new run with all of its predictions that the current version still has a use for."""
    if not source.job.is_done:
        raise InputError(f"{source} has not finished.")
    if source.version == (current := current_version(source.dataset)):
        raise InputError(f"{source} was scored on the current version already.")
    return _queue(source, user, f"on {str(current).lower()}", [])


@transaction.atomic
def rescore_together(sources: Sequence[Run], user: User | None) -> list[Run]:
    """A new run for each, on the test photos or cases that all were asked to predict."""
    check_comparable(sources)
    ids = sorted(run.pk for run in sources)
    return [_queue(source, user, "on the common part", ids) for source in sources]


def _queue(source: Run, user: User | None, suffix: str, together: list[int]) -> Run:
    """Asking twice gives the same run."""
    dataset = source.dataset
    version = current_version(dataset)
    phase = Phase(f"rescore.{dataset.kind}", [{"together": together}])
    earlier = source.derived.filter(version=version, job__state__in=[*ACTIVE, State.DONE])
    for run in earlier.filter(origin=Origin.RESCORED):
        asked = run.job.tasks.filter(phase=0).values_list("arguments", flat=True)
        if list(asked) == phase.arguments:
            return run
    log(dataset.project_id, user, f"rescored the run “{source}” of “{dataset}” {suffix}")
    return dataset.runs.create(
        job=lifecycle.start(dataset.project, Queue.RUNS, phase),
        version=version,
        name=unused_name(dataset, f"{source.name[:85]} {suffix}", {}),
        origin=Origin.RESCORED,
        source=source,
        created_by=user,
        **{name: getattr(source, name) for name in INHERITED},
    )
