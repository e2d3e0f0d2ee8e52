"""A run's results as files. Each is written by a job when it is first asked for, and then kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from django.db import transaction

from labelpond.annotation import export, xmp
from labelpond_web.datasets.photos import fields_in_order
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.models import Export
from labelpond_web.runs.models import Run


@dataclass(frozen=True)
class Download:
    title: str
    suffix: str
    media_type: str
    write: Callable[[Path, Tagging], None]
    naming: xmp.Naming | None = None  # of a zip of sidecars


def _paths(ids: np.ndarray) -> list[str]:
    return [path for (path,) in fields_in_order(ids, "path")]


def _concept_paths(tagging: Tagging) -> dict[str, str]:
    return tagging.model.paths if tagging.model else {}


def _write_scores(path: Path, tagging: Tagging) -> None:
    export.write_scores(path, _paths(tagging.photo_ids), tagging.prediction)


def _write_tags(path: Path, tagging: Tagging) -> None:
    export.write_tags(path, _paths(tagging.photo_ids), tagging.prediction, _concept_paths(tagging))


def _write_sidecars(naming: xmp.Naming, path: Path, tagging: Tagging) -> None:
    tags = export.tag_paths(tagging.prediction, _concept_paths(tagging))
    xmp.zip_sidecars(path, xmp.from_run(_paths(tagging.photo_ids), tags), naming)


def _write_suspects(path: Path, tagging: Tagging) -> None:
    assert tagging.model
    export.write_suspects(path, _paths(tagging.training_ids), tagging.model.fit)


def _sidecars(naming: xmp.Naming) -> Download:
    write = partial(_write_sidecars, naming)
    return Download(f"Sidecars, as {naming}", ".zip", "application/zip", write, naming)


DOWNLOADS = {
    "tags": Download("Tags, as CSV", ".csv", "text/csv", _write_tags),
    "scores": Download("Scores, as CSV", ".csv", "text/csv", _write_scores),
    "sidecars": _sidecars("photo.jpg.xmp"),
    "short-sidecars": _sidecars("photo.xmp"),
    "suspects": Download("Suspected labels, as CSV", ".csv", "text/csv", _write_suspects),
}


def offered_downloads(tagging: Tagging) -> dict[str, Download]:
    has_tags = len(tagging.photo_ids) > 0
    return {
        kind: download
        for kind, download in DOWNLOADS.items()
        if (tagging.has_suspects if kind == "suspects" else has_tags)
    }


@transaction.atomic
def request_export(run: Run, kind: str) -> Export:
    """Find the run's export of this kind, or queue one."""
    Run.objects.select_for_update().get(pk=run.pk)
    return run.exports.filter(kind=kind).first() or run.exports.create(
        kind=kind,
        job=lifecycle.start(run.dataset.project, Queue.QUICK, Phase("annotation.export", [{}])),
    )


@step("annotation.export", "Writing the file")
def write_export(work: Work) -> Publish:
    wanted = Export.objects.get(job=work.task.job_id)
    download = DOWNLOADS[wanted.kind]
    download.write(work.scratch / "export", Tagging(wanted.run))
    key = work.store(work.scratch / "export", download.suffix)
    return lambda: Export.objects.filter(pk=wanted.pk).update(content=key)
