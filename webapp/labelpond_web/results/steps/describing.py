"""The steps that fill the vector cache, for runs and for search indexes."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from labelpond.annotation import pipeline
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.run import PHOTOS_PER_CHUNK
from labelpond.parallel import chunked
from labelpond_web.datasets.photos import present_files
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.jobs.models import Worker
from labelpond_web.jobs.work import Phase, Work, step

PHOTOS_PER_GPU_CHUNK = 2048


def describing_phases(hashes: Mapping[int, str], descriptors: Sequence[Descriptor]) -> list[Phase]:
    """Plan to fetch any weights, and to describe the photos, by id, that the cache lacks."""
    missing = vector_cache().missing(descriptors, hashes.values())
    lacking = [pk for pk, sha256 in hashes.items() if sha256 in missing]
    cost = max((each.cost for each in descriptors), default=1)  # slower ones get smaller chunks
    named = {"descriptors": [DESCRIPTORS.dump(each) for each in descriptors]}
    on_gpu = any(each.runs_on_gpu for each in descriptors)
    size = PHOTOS_PER_GPU_CHUNK if on_gpu and Worker.has_gpu() else PHOTOS_PER_CHUNK // cost or 1
    chunks = [{"ids": ids, **named} for ids in chunked(lacking, size)]
    ready = all(each.is_ready() for each in descriptors)
    return [
        Phase("annotation.fetch", [] if ready else [named], cost, on_gpu),
        Phase("annotation.describe", chunks, 4 * cost * len(lacking) / (len(hashes) or 1), on_gpu),
    ]


@step("annotation.fetch", "Fetching pretrained weights")
def fetch(work: Work, descriptors: list[dict[str, Any]]) -> None:
    pipeline.prepare(map(DESCRIPTORS.parse, descriptors), work.progress)


@step("annotation.describe", "Describing photos")
def describe(work: Work, ids: list[int], descriptors: list[dict[str, Any]]) -> None:
    files = present_files(np.array(ids))
    wanted = [DESCRIPTORS.parse(each) for each in descriptors]
    problems = pipeline.describe(files, wanted, vector_cache(), work.progress)
    leave_out(work, files.faults | {problem.path: problem.reason for problem in problems})


def leave_out(work: Work, reasons: Mapping[str, str]) -> None:
    """Tells the job's later phases to go without the photos at these paths."""
    if reasons:
        work.pass_on(f"problems-{work.task.pk}").write_text(json.dumps(reasons))


def left_out(work: Work) -> dict[str, str]:
    reports = (json.loads(path.read_text()) for path in sorted(work.folder.glob("problems-*")))
    return {path: reason for report in reports for path, reason in report.items()}


def note_provenance(work: Work, descriptors: Sequence[Descriptor], hashes: Sequence[str]) -> None:
    """Tell the job's last phase which weights and backends made these photos' vectors."""
    if records := pipeline.provenance(descriptors, hashes, vector_cache()):
        work.pass_on(f"provenance-{work.task.pk}").write_text(json.dumps(records))


def networks_used(work: Work) -> dict[str, str]:
    """Describe each network that the job's vectors came from, for the run's record."""
    facts: dict[str, dict[str, None]] = defaultdict(dict)
    for path in sorted(work.folder.glob("provenance-*")):
        for each in json.loads(path.read_text()):
            weights = f"revision {each['revision'] or 'unknown'}, SHA-256 {each['sha256']}"
            facts[each["model"]] |= dict.fromkeys([weights, each["backend"]])
    return {model: "; ".join(texts) for model, texts in facts.items()}
