"""Downloading an annotation run's files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import slugify

from labelpond.errors import InputError
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.downloads import token_of
from labelpond_web.results.annotation.downloads import DOWNLOADS, offered_downloads, request_export
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run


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
    """Write the file within the request, since a script would save the page that waits instead."""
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
