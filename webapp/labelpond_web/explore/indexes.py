"""Search indexes: making them, and keeping them up to date."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.db import transaction

from labelpond.annotation.descriptors import DESCRIPTORS, Descriptor
from labelpond.annotation.pipeline import load_vectors
from labelpond.annotation.search import (
    LARGEST_EXACT,
    VECTORS_PER_CHUNK,
    VectorSearch,
    blocks_of,
    quantised,
)
from labelpond.arrays import load_arrays, save_arrays, save_stacked
from labelpond.errors import InputError
from labelpond.parallel import chunked
from labelpond.registry import UnknownKind
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import PhotoFiles, present_files
from labelpond_web.datasets.services import delete
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.explore.alignment import places_in
from labelpond_web.explore.models import SearchIndex
from labelpond_web.explore.readiness import NotIndexed, NotReady
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue, State
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.steps.describing import describing_phases, left_out
from labelpond_web.runs.models import Origin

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
    search: VectorSearch

    @classmethod
    def of(cls, photo_ids: np.ndarray, vectors: np.ndarray) -> "Indexed":
        codes = quantised(vectors) if len(vectors) > LARGEST_EXACT else None
        return cls(photo_ids, VectorSearch(vectors, codes))

    def save(self, path: Path) -> None:
        vectors, whole = self.search.vectors, {"photo_ids": self.photo_ids}
        if self.search.codes is not None:
            whole["codes"] = self.search.codes
        parts = ({"vectors": block} for block in blocks_of(vectors, np.arange(len(vectors))))
        save_stacked(path, parts, len(vectors), {}, whole=whole)

    @classmethod
    def load(cls, key: str) -> "Indexed":
        arrays, _ = load_arrays(path_of(key))
        return cls(arrays["photo_ids"], VectorSearch(arrays["vectors"], arrays.get("codes")))

    def vector_of(self, photo_id: int) -> np.ndarray | None:
        rows = np.flatnonzero(self.photo_ids == photo_id)
        return self.search.vectors[rows[0]].astype(np.float32) if len(rows) else None


@lru_cache(maxsize=4)
def opened(key: str) -> Indexed:
    """Pages share an index, since its codes take a moment to load."""
    return Indexed.load(key)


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
    if name in indexes and _covers(indexes[name], _photo_ids(dataset)):
        return indexes[name]
    return request_index(dataset, name) if name else None


def ready_index(dataset: Dataset, descriptors: Sequence[str]) -> SearchIndex:
    if (index := best_index(dataset, descriptors)) is None:
        raise NotIndexed(descriptors)
    if not index.content:
        raise NotReady(index.job, "Indexing the photos")
    return index


@transaction.atomic
def request_index(dataset: Dataset, descriptor: str) -> SearchIndex:
    if descriptor not in TITLES:
        raise InputError(f"Choose from: {', '.join(TITLES)}.")
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    indexes = dataset.search_indexes.filter(descriptor=descriptor)
    coverage = _coverage(descriptor, _photo_ids(dataset))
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
    hashes = present_files(ids).hashes_by_id()
    save_arrays(work.pass_on("photos"), {"ids": ids})
    phases = describing_phases(hashes, [DESCRIPTORS[index.descriptor]])
    work.then(*phases, Phase("explore.index", [{}]))


@step("explore.index", "Indexing photos")
def build(work: Work) -> Publish:
    index = SearchIndex.objects.get(job=work.task.job_id)
    descriptor, skipped = DESCRIPTORS[index.descriptor], left_out(work)
    files = present_files(load_arrays(work.folder / "photos")[0]["ids"], skipped)
    if not files:
        raise InputError("None of the dataset's photos can be read.")
    # By way of a file, since a million photos' vectors would take half of a worker's memory.
    parts = ({"vectors": part} for part in _unit_vectors(files, descriptor, work))
    save_stacked(work.scratch / "vectors", parts, len(files), {})
    vectors = load_arrays(work.scratch / "vectors")[0]["vectors"]
    Indexed.of(files.ids, vectors).save(work.scratch / "index")
    key = work.store(work.scratch / "index", ".safetensors")
    return lambda: SearchIndex.objects.filter(pk=index.pk).update(content=key)


def _unit_vectors(files: PhotoFiles, descriptor: Descriptor, work: Work) -> Iterator[np.ndarray]:
    """Yield them in chunks. Those of a large dataset take half the room, in float16."""
    dtype = np.float16 if len(files) > LARGEST_EXACT else np.float32
    for rows in chunked(range(len(files)), VECTORS_PER_CHUNK):
        loaded = load_vectors([files[row] for row in rows], [descriptor], vector_cache())
        part = loaded[descriptor].astype(np.float32, copy=False)
        yield (part / np.linalg.norm(part, axis=1, keepdims=True).clip(1e-9)).astype(dtype)
        work.progress(rows[-1] / len(files))


def _photo_ids(dataset: Dataset) -> np.ndarray:
    assert dataset.current
    return dataset.current.photo_labels.photo_ids


def _covers(index: SearchIndex, photo_ids: np.ndarray) -> bool:
    """An index still serves after photos have been removed."""
    if index.content:
        indexed = opened(index.content).photo_ids
        if (places_in(indexed, photo_ids) >= 0).all():
            return index.coverage in (
                _coverage(index.descriptor, ids) for ids in (indexed, photo_ids)
            )
    return index.coverage == _coverage(index.descriptor, photo_ids)


def _coverage(descriptor: str, photo_ids: np.ndarray) -> str:
    content = DESCRIPTORS[descriptor].cache_key.encode() + photo_ids.tobytes()
    return hashlib.sha256(content).hexdigest()
