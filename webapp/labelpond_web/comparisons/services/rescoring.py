"""Scoring a run's predictions again, against the dataset's current version."""

from collections.abc import Sequence

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from labelpond.annotation.labels import Split
from labelpond.errors import InputError
from labelpond_web.comparisons.comparison import check_comparable
from labelpond_web.datasets.changes import current_version
from labelpond_web.datasets.models import Kind, Version
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ACTIVE, Queue, State
from labelpond_web.jobs.work import Phase
from labelpond_web.projects.activity import log
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import create_run


@transaction.atomic
def rescore(source: Run, user: User | None) -> Run:
    """Queue a new run with those of its predictions that the current version has a use for."""
    if not source.job.is_done:
        raise InputError(f"{source} has not finished.")
    if source.version == (current := current_version(source.dataset)):
        raise InputError(f"{source} was scored on the current version already.")
    return _queue(source, user, f"on {str(current).lower()}", [])


@transaction.atomic
def rescore_together(sources: Sequence[Run], user: User | None) -> list[Run]:
    """Queue a new run for each, on the test photos or cases that all were asked to predict."""
    check_comparable(sources)
    ids = sorted(run.pk for run in sources)
    return [_queue(source, user, "on the common part", ids) for source in sources]


def _queue(source: Run, user: User | None, suffix: str, together: list[int]) -> Run:
    """Queue a rescore. Asking twice gives the same run."""
    dataset = source.dataset
    version = current_version(dataset)
    if not _has_something_to_score(source, version):
        raise InputError(f"{version} has no test labels or masks for what {source} predicted.")
    phase = Phase(f"rescore.{dataset.kind}", [{"together": together}])
    earlier = source.derived.filter(version=version, job__state__in=[*ACTIVE, State.DONE])
    for run in earlier.filter(origin=Origin.RESCORED):
        asked = run.job.tasks.filter(phase=0).values_list("arguments", flat=True)
        if list(asked) == phase.arguments:
            return run
    log(dataset.project_id, user, f"rescored the run “{source}” of “{dataset}” {suffix}")
    job, name = lifecycle.start(dataset.project, Queue.RUNS, phase), f"{source.name[:85]} {suffix}"
    return create_run(dataset, user, job, name, origin=Origin.RESCORED, source=source)


def _has_something_to_score(source: Run, version: Version) -> bool:
    if source.dataset.kind == Kind.SCANS:
        with_masks = version.references.exclude(mask="").values("case")
        return source.cases.filter(reference__case__in=with_masks).exists()
    known = version.photo_labels
    tested = known.photo_ids[known.labels.rows(Split.TEST)]
    return bool(np.isin(tested, Tagging(source).photo_ids).any())
