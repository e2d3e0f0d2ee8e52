"""Describing a dataset for teaching, in growing stages so that teaching can begin early."""

import hashlib
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
from django.db import transaction

from labelpond.annotation import pipeline
from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.labels import Split
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.teaching.annotator import Taught
from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import present_files
from labelpond_web.datasets.services import delete
from labelpond_web.datasets.truth import PhotoLabels, Source
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs import lifecycle, store
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.steps.describing import describing_phases, left_out
from labelpond_web.teaching.index_file import IndexedPhotos
from labelpond_web.teaching.models import DescriptorSet, TeachingIndex

FIRST_STAGE = 128  # photos; each later stage doubles the index
STILL_READ_FOR = timedelta(minutes=1)  # a request may have looked up the earlier file


def method_of(descriptor_set: str) -> Taught:
    preset = PRESETS[descriptor_set]
    assert isinstance(preset, FusingAnnotator)
    return Taught.like(preset)


def current_index(dataset: Dataset, descriptor_set: str = "") -> TeachingIndex:
    """Give the dataset's index, and start a new one if the photos or the `looks` have changed."""
    if (found := _index_of(dataset)) and _is_current(found, descriptor_set):
        return found
    with transaction.atomic():
        changes.lock(dataset)
        if (found := _index_of(dataset)) and _is_current(found, descriptor_set):
            return found
        index = TeachingIndex(dataset=dataset, coverage=_coverage(dataset))
        index.descriptor_set = descriptor_set or (
            found.descriptor_set if found else DescriptorSet.PRETRAINED
        )
        if found:
            # Teaching goes on with the old file until the new one is ready.
            index.content = found.content if found.descriptor_set == index.descriptor_set else ""
            delete(found)
        index.job = lifecycle.start(dataset.project, Queue.RUNS, Phase("teaching.fetch", [{}]))
        index.save()
        return index


def teachable_ids(known: PhotoLabels) -> np.ndarray:
    """Test photos are never taught, so that they can still measure a run."""
    return known.photo_ids[known.labels.split != Split.TEST]


@step("teaching.fetch", "Fetching pretrained weights", own_share=0.05)
def fetch(work: Work) -> Publish | None:
    index = TeachingIndex.objects.filter(job=work.task.job_id)
    work.then(Phase("teaching.plan", [{}]))
    try:
        pipeline.prepare(method_of(index.get().descriptor_set).needs(), work.progress)
    except InputError as error:
        reason = str(error)
        return lambda: index.update(descriptor_set=DescriptorSet.CLASSIC, fallback_reason=reason)
    return None


@step("teaching.plan", "Planning", own_share=0.01)
def plan(work: Work) -> None:
    index = TeachingIndex.objects.get(job=work.task.job_id)
    known, needs = index.dataset.photo_labels, method_of(index.descriptor_set).needs()
    hashes = present_files(teachable_ids(known)).hashes_by_id()
    missing = vector_cache().missing(needs, hashes.values())
    sources = known.sources.tocoo()
    examples = set(known.photo_ids[sources.row[sources.data != Source.IMPORT]].tolist())
    # Described photos come first, then examples. Hashes shuffle the rest, so any stage is a sample.
    ids = sorted(hashes, key=lambda pk: (hashes[pk] in missing, pk not in examples, hashes[pk]))
    save_arrays(work.pass_on("photos"), {"ids": np.array(ids, np.int64)})
    described = sum(sha256 not in missing for sha256 in hashes.values())
    ends = [min(max(described, FIRST_STAGE), len(ids))]
    while ends[-1] < len(ids):
        ends.append(min(2 * ends[-1], len(ids)))
    for start, end in pairwise([0, *ends]):
        phases = describing_phases({pk: hashes[pk] for pk in ids[start:end]}, needs)
        share = (end - start) / max(len(ids), 1)
        work.then(*(replace(phase, weight=phase.weight * share) for phase in phases))
        work.then(Phase("teaching.index", [{"count": end}], (end + 1) / (len(ids) + 1)))


@step("teaching.index", "Indexing photos")
def build(work: Work, count: int) -> Publish | None:
    index = TeachingIndex.objects.get(job=work.task.job_id)
    ids, skipped = load_arrays(work.folder / "photos")[0]["ids"], left_out(work)
    files = present_files(ids[:count], skipped)
    if not files and count < len(ids):
        return None
    if not files:
        raise InputError("The dataset has no readable photo outside its test set.")
    indexed = IndexedPhotos.build(
        method_of(index.descriptor_set), files, vector_cache(), work.progress
    )
    save_arrays(work.scratch / "index", vars(indexed))
    key = work.store(work.scratch / "index", ".safetensors")

    def publish() -> None:
        TeachingIndex.objects.filter(pk=index.pk).update(content=key)
        store.release([index.content], kept_for=STILL_READ_FOR)

    return publish


def _index_of(dataset: Dataset) -> TeachingIndex | None:
    return TeachingIndex.objects.filter(dataset=dataset).select_related("job").first()


def _is_current(index: TeachingIndex, descriptor_set: str) -> bool:
    return descriptor_set in ("", index.descriptor_set) and index.coverage == _coverage(
        index.dataset
    )


def _coverage(dataset: Dataset) -> str:
    return hashlib.sha256(teachable_ids(dataset.photo_labels).tobytes()).hexdigest()
