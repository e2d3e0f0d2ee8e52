"""Search indexes: making them, and finding the photos nearest to a vector."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db import transaction

from labelpond.annotation import pipeline
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.registry import UnknownKind
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.services import delete
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.explore.models import SearchIndex
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue, State
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.annotation.describing import describing_phases, left_out, present_files
from labelpond_web.results.annotation.ordering import highest
from labelpond_web.runs.models import Origin

FORMAT_VERSION = 1
RECENT_RUNS = 50
# The best for finding similar photos comes first.
TITLES = {"dinov2": "DINOv2", "siglip": "SigLIP", "cedd": "colours and edges"}


@dataclass(frozen=True)
class Offer:
    """An index that could be made."""

    descriptor: str
    title: str
    download_bytes: int


@dataclass(frozen=True)
class Indexed:
    photo_ids: np.ndarray
    vectors: np.ndarray  # float32, of unit length

    @classmethod
    def load(cls, key: str) -> "Indexed":
        return cls(**load_arrays(path_of(key))[0])


@lru_cache(maxsize=256)
def nearest(key: str, vector: bytes, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Photo ids and their cosines, the nearest first. Turning the page does not scan again."""
    indexed = Indexed.load(key)
    cosines = indexed.vectors @ np.frombuffer(vector, np.float32)
    rows = highest(cosines, count)
    return indexed.photo_ids[rows], cosines[rows]


def offers(descriptors: Sequence[str]) -> list[Offer]:
    return [
        Offer(name, TITLES[name], sum(DESCRIPTORS[name].pending_downloads().values()))
        for name in descriptors
    ]


def best_index(dataset: Dataset, descriptors: Sequence[str]) -> SearchIndex | None:
    """By the first of these that the dataset has used, brought up to date with its photos.

    Describing a whole dataset anew may take hours, so only an editor's `request_index` does that.
    """
    indexes = {index.descriptor: index for index in dataset.search_indexes.select_related("job")}
    runs = dataset.runs.filter(job__state=State.DONE, origin__in=[Origin.LAUNCHED, Origin.APPLIED])
    used = set()
    for run in runs[:RECENT_RUNS]:
        with suppress(UnknownKind):
            used.update(run.method().needs())
    known = [name for name in descriptors if name in indexes or DESCRIPTORS[name] in used]
    stopped = [
        name for name, index in indexes.items() if not (index.content or index.job.is_active)
    ]
    name = min(known, key=lambda name: name in stopped, default=None)
    if name in indexes and indexes[name].coverage == _coverage(dataset, name):
        return indexes[name]
    return request_index(dataset, name) if name else None


@transaction.atomic
def request_index(dataset: Dataset, descriptor: str) -> SearchIndex:
    if descriptor not in TITLES:
        raise InputError(f"Choose from: {', '.join(TITLES)}.")
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    indexes = dataset.search_indexes.filter(descriptor=descriptor)
    coverage = _coverage(dataset, descriptor)
    if found := indexes.filter(coverage=coverage).first():
        return found
    for outdated in indexes:
        delete(outdated)
    job = lifecycle.start(dataset.project, Queue.RUNS, Phase("explore.plan-index", [{}]))
    return dataset.search_indexes.create(descriptor=descriptor, coverage=coverage, job=job)


@step("explore.plan-index", "Planning", own_share=0.01)
def plan(work: Work) -> None:
    index = SearchIndex.objects.get(job=work.task.job_id)
    ids = _photo_ids(index.dataset)
    files, _ = present_files(photos_in_order(ids))
    save_arrays(work.pass_on("photos"), {"ids": ids})
    phases = describing_phases(files, [DESCRIPTORS[index.descriptor]])
    work.then(*phases, Phase("explore.index", [{}]))


@step("explore.index", "Indexing photos")
def build(work: Work) -> Publish:
    index = SearchIndex.objects.get(job=work.task.job_id)
    descriptor, skipped = DESCRIPTORS[index.descriptor], left_out(work)
    photos = photos_in_order(load_arrays(work.folder / "photos")[0]["ids"])
    files, _ = present_files(photo for photo in photos if photo.path not in skipped)
    if not files:
        raise InputError("None of the dataset's photos can be read.")
    loaded = pipeline.load_vectors(list(files.values()), [descriptor], vector_cache())
    vectors = loaded[descriptor].astype(np.float32, copy=False)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-9)[:, None]
    arrays = vars(Indexed(np.fromiter(files, np.int64), vectors))
    save_arrays(work.scratch / "index", arrays, {"version": FORMAT_VERSION})
    key = work.store(work.scratch / "index", ".safetensors")
    return lambda: SearchIndex.objects.filter(pk=index.pk).update(content=key)


def _photo_ids(dataset: Dataset) -> np.ndarray:
    assert dataset.current
    return dataset.current.photo_labels.photo_ids


def _coverage(dataset: Dataset, descriptor: str) -> str:
    content = DESCRIPTORS[descriptor].cache_key.encode() + _photo_ids(dataset).tobytes()
    return hashlib.sha256(content).hexdigest()
