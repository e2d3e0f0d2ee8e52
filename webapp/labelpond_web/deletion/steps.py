"""Deleting for good what has expired in the bins."""

from django.dispatch import receiver

from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.services import delete_some
from labelpond_web.deletion import bins
from labelpond_web.deletion.races import alone_in
from labelpond_web.deletion.services import delete_for_good
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import State, Task
from labelpond_web.jobs.sweep import swept
from labelpond_web.jobs.work import Work, step


@step("bin.purge", "Emptying the bin")
def purge(work: Work) -> None:
    for thing in bins.expired():
        if isinstance(thing, Dataset):
            _delete_photos(work, thing)
        delete_for_good(bins.dataset_of(thing).project_id, thing)


def _delete_photos(work: Work, dataset: Dataset) -> None:
    """Delete them in parts, so that a large dataset keeps nobody waiting and fits in memory."""
    while dataset.photos.exists():
        alone_in(dataset.project_id, lambda: delete_some(dataset.photos.all()))
        work.progress(0)


@receiver(swept)
def purge_when_due(**_: object) -> None:
    unfinished = Task.objects.filter(step="bin.purge").exclude(state=State.DONE)
    if any(bins.expired()) and not unfinished.exists():
        lifecycle.start_chore("bin.purge")
