"""Bootstrap resamples of annotation runs: small ones in the request, large ones by a job.

Every run on one test set is resampled alike, so each is done once, whatever it is compared with.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
from django.db import transaction

from labelpond.arrays import load_arrays
from labelpond.comparison.resampling import resample_concepts
from labelpond.progress import Progress, unreported
from labelpond_web.comparisons.models import Resampling
from labelpond_web.comparisons.scoring.base import StillResampling
from labelpond_web.comparisons.scoring.tested import Tested
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase
from labelpond_web.runs.models import Run

# Over all the runs, about half a second of work. A photo costs as much as 20 scores to draw.
SCORES_PER_REQUEST = 1_500_000
SCORES_PER_PHOTO = 20
PHOTOS_PER_CONCEPT = 250  # what a concept costs in time and memory, however few photos there are


def resampled(runs: Sequence[Tested], metric: str) -> list[np.ndarray]:
    """Return each run's `resample`, or queue the jobs for it and raise StillResampling."""
    existing = Resampling.objects.filter(run__in=[each.run for each in runs]).select_related("job")
    by_run = {each.run_id: each for each in existing}
    photos = max(len(runs[0].rows), PHOTOS_PER_CONCEPT)
    scores = photos * (SCORES_PER_PHOTO + sum(len(each.columns) for each in runs))
    is_ready = sum(bool(each.values) for each in existing) == len(runs)
    if scores <= SCORES_PER_REQUEST and not is_ready:
        return [_remembered(each.run.pk, each.run.job.created, metric) for each in runs]
    stored = [by_run.get(each.run.pk) or _queued(each.run) for each in runs]
    if waiting := [each.job for each in stored if not each.values]:
        raise StillResampling(waiting[0])
    return [load_arrays(path_of(each.values))[0][metric] for each in stored]


def resample(tested: Tested, metric: str, progress: Progress = unreported) -> np.ndarray:
    tags = tested.tags(tested.prediction.concepts)
    return resample_concepts(
        tested.predicted(), tags, metric, progress=progress, groups=tested.groups
    )


@lru_cache(maxsize=32)
def _remembered(run_id: int, created: datetime, metric: str) -> np.ndarray:
    """Resample a run once, though sorting or paging a comparison asks again.

    `created` is in the key because a restored backup may reuse an id.
    """
    return resample(Tested(Run.objects.get(pk=run_id)), metric)


@transaction.atomic
def _queued(run: Run) -> Resampling:
    Run.objects.select_for_update().get(pk=run.pk)
    phase = Phase("comparison.resample", [{}])
    return Resampling.objects.filter(run=run).first() or Resampling.objects.create(
        run=run, job=lifecycle.start(run.dataset.project, Queue.QUICK, phase)
    )
