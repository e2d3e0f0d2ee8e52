"""A run's results as files. Each is written by a job when it is first asked for, and then kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.db import transaction
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import slugify

from labelpond.annotation import export, xmp
from labelpond.errors import InputError
from labelpond_web.datasets.photos import fields_in_order
from labelpond_web.jobs import lifecycle, store
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.downloads import token_of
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


def download(request: Request, run_id: int, kind: str) -> HttpResponseBase:
    """Serve the file if it is ready, and otherwise a page that waits for it."""
    run = reach(request.user, Run, pk=run_id)
    if not (chosen := offered_downloads(Tagging(run)).get(kind)):
        raise Http404
    if chosen.naming and run.dataset.has_sidecars:  # which unpacking a zip would destroy
        if token_of(request):
            raise InputError("The photos have sidecars. Fetch the tags, for `labelpond sidecars`.")
        merging = {"run": run, "naming": chosen.naming, "tags": _file_name(run, "tags.csv")}
        return TemplateResponse(request, "results/annotation/merge_sidecars.html", merging)
    if token_of(request) and not run.exports.filter(kind=kind).exclude(content="").exists():
        return _written_now(run, kind)
    wanted = request_export(run, kind)
    if wanted.content and "waiting" not in request.GET:
        return store.serve(wanted.content, chosen.media_type, _file_name(run, kind + chosen.suffix))
    if "waiting" not in request.GET:
        return redirect(f"{request.path}?waiting")
    context = {"run": run, "export": wanted, "title": chosen.title}
    return TemplateResponse(request, "results/annotation/download.html", context)


def _written_now(run: Run, kind: str) -> FileResponse:
    """A script would save the page that waits, in place of the file."""
    chosen = DOWNLOADS[kind]
    with TemporaryDirectory() as folder:
        chosen.write(path := Path(folder) / "export", Tagging(run))
        file, name = path.open("rb"), _file_name(run, kind + chosen.suffix)
    return FileResponse(file, content_type=chosen.media_type, as_attachment=True, filename=name)


def download_model(request: Request, run_id: int) -> HttpResponseBase:
    run = reach(request.user, Run.objects.exclude(model=""), pk=run_id, annotation__isnull=False)
    return store.serve(run.model, "application/octet-stream", _file_name(run, "model.safetensors"))


def _file_name(run: Run, ending: str) -> str:
    return f"{slugify(run.name) or 'run'}-{ending}"
