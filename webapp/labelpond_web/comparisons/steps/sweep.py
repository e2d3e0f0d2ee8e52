"""A sweep describes each photo once for all of its runs, and only then launches them."""

from functools import partial

from labelpond.annotation import pipeline
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.run import PHOTOS_PER_CHUNK
from labelpond.parallel import chunked
from labelpond_web.comparisons.models import Sweep
from labelpond_web.comparisons.services.sweeps import launch_trials
from labelpond_web.datasets.models import Kind
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.work import Phase, Publish, Work, step


@step("sweep.plan", "Planning", own_share=0.01)
def plan(work: Work) -> None:
    sweep = _sweep_of(work)
    if sweep.dataset.kind == Kind.PHOTOS and (version := sweep.dataset.current):
        ids, needs = version.photo_labels.photo_ids.tolist(), _needs(sweep)
        hashes = dict(sweep.dataset.photos.values_list("pk", "content"))
        missing = vector_cache().missing(needs, [hashes[pk] for pk in ids])
        if lacking := [pk for pk in ids if hashes[pk] in missing]:
            pipeline.prepare(needs, work.progress)
        chunks = [{"ids": chunk} for chunk in chunked(lacking, PHOTOS_PER_CHUNK)]
        work.then(Phase("sweep.describe", chunks, 100, any(each.runs_on_gpu for each in needs)))
    work.then(Phase("sweep.launch", [{}]))


@step("sweep.describe", "Describing photos for all the runs", optional=True)
def describe(work: Work, ids: list[int]) -> None:
    """Describe a chunk of photos.

    What fails here fails again in the runs that need it, and they report it.
    """
    files = [photo.file() for photo in photos_in_order(ids)]
    pipeline.describe(files, _needs(_sweep_of(work)), vector_cache(), work.progress)


@step("sweep.launch", "Launching the runs")
def launch(work: Work) -> Publish | None:
    sweep = _sweep_of(work)
    return None if sweep.trials.exists() else partial(launch_trials, sweep)


def _sweep_of(work: Work) -> Sweep:
    return Sweep.objects.select_related("dataset").get(job=work.task.job_id)


def _needs(sweep: Sweep) -> list[Descriptor]:
    every = (descriptor for each in sweep.combinations() for descriptor in each.method.needs())
    return [descriptor for descriptor in dict.fromkeys(every) if descriptor.is_computed]
