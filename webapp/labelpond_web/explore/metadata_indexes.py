"""Getting a dataset's `MetadataTable`. That of a large dataset is written by a job, and kept."""

from functools import lru_cache
from uuid import UUID

from django.db import transaction
from django.dispatch import receiver

from labelpond_web.datasets.models import Dataset, Kind, Photo, Stage
from labelpond_web.datasets.services import delete
from labelpond_web.explore.metadata import MetadataTable
from labelpond_web.explore.models import MetadataIndex
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, Queue
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step

LARGEST_UNINDEXED = 20_000  # photos, which the database gives in a twentieth of a second


def metadata_table(dataset: Dataset) -> MetadataTable:
    """Until a large dataset has its index, each process reads the table from the database."""
    last_import = _last_import(dataset)
    index = MetadataIndex.objects.filter(dataset=dataset).first()
    if index is None or index.last_import != last_import:
        _request_index(dataset)
    elif index.content:
        return _loaded(index.content)
    return _read(dataset.pk, last_import)


@receiver(lifecycle.job_ended)
def index_after_import(job: Job, **_: object) -> None:
    for dataset in Dataset.objects.filter(
        kind=Kind.PHOTOS, imports__job=job, imports__stage=Stage.DONE
    ):
        _request_index(dataset)


@step("explore.metadata", "Indexing names and metadata")
def write_index(work: Work) -> Publish:
    index = MetadataIndex.objects.get(job=work.task.job_id)
    _from_database(index.dataset_id).save(work.scratch / "metadata")
    key = work.store(work.scratch / "metadata", ".safetensors")
    return lambda: MetadataIndex.objects.filter(pk=index.pk).update(content=key)


def _request_index(dataset: Dataset) -> None:
    if len(dataset.photo_truth().photos) <= LARGEST_UNINDEXED:
        return
    with transaction.atomic():
        Dataset.objects.select_for_update().get(pk=dataset.pk)
        indexes, last_import = MetadataIndex.objects.filter(dataset=dataset), _last_import(dataset)
        if last_import is None or indexes.filter(last_import=last_import).exists():
            return
        for outdated in indexes:
            delete(outdated)
        job = lifecycle.start(dataset.project, Queue.QUICK, Phase("explore.metadata", [{}]))
        MetadataIndex.objects.create(dataset=dataset, last_import=last_import, job=job)


def _last_import(dataset: Dataset) -> UUID | None:
    """Only an import changes paths or metadata, so a table holds until the next one."""
    return dataset.imports.filter(stage=Stage.DONE).values_list("key", flat=True).last()


@lru_cache(maxsize=8)
def _loaded(key: str) -> MetadataTable:
    return MetadataTable.load(path_of(key))


@lru_cache(maxsize=8)
def _read(dataset_id: int, last_import: UUID | None) -> MetadataTable:
    return _from_database(dataset_id)


def _from_database(dataset_id: int) -> MetadataTable:
    photos = Photo.objects.filter(dataset=dataset_id).order_by("pk")
    return MetadataTable.of(photos.values_list("pk", "path", "metadata").iterator(10_000))
