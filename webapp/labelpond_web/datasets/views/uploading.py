"""The upload page, and the three requests of the upload protocol."""

import json
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond_web.datasets.choices import Choices, validated
from labelpond_web.datasets.importing import expiry, imports, uploads
from labelpond_web.datasets.importing.manifest import LARGEST_BYTES, ManifestEntry
from labelpond_web.datasets.models import Dataset, Upload
from labelpond_web.datasets.server_files import allowed_folders
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role


def page(request: Request, project_id: int) -> HttpResponse:
    project, dataset = _destination(request, project_id)
    error = None
    if request.method == "POST":
        try:
            folder = request.POST.get("folder", "").strip()
            return redirect(
                imports.start_from_folder(project, request.user, folder, Choices(), dataset)
            )
        except InputError as refusal:
            error = str(refusal)
    context = {
        "project": project,
        "dataset": dataset,
        "uploads": project.uploads.filter(imported=None, dataset=dataset, created_by=request.user),
        "folders": allowed_folders().folders,
        "error": error,
        "limit_gb": limits().upload_bytes / 1e9,
        "days": expiry.days_kept(),
    }
    return TemplateResponse(request, "datasets/upload.html", context)


def _destination(request: Request, project_id: int) -> tuple[Project, Dataset | None]:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    if not request.GET.get("dataset"):
        return project, None
    dataset_id = validated(int, request.GET["dataset"])
    return project, reach(request.user, project.datasets.imported(), pk=dataset_id)


@require_POST
def begin(request: Request, project_id: int) -> HttpResponse:
    project, dataset = _destination(request, project_id)
    body = validated(dict[str, Any], _json_of(request))
    files = validated(list[ManifestEntry], body.get("files"))
    choices = validated(Choices, body.get("choices", {}))
    return _state(uploads.begin(project, request.user, files, choices, dataset))


def _json_of(request: Request) -> Any:
    """Read as a stream, because a long list of files is past Django's limit on bodies."""
    try:
        return json.loads(request.read(LARGEST_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError("The list of files is not JSON, or is too long.") from error


@require_http_methods(["GET", "PUT"])
def chunk(request: Request, upload_id: int) -> HttpResponse:
    own = Upload.objects.filter(created_by=request.user)
    upload = reach(request.user, own, Role.EDITOR, pk=upload_id)
    if request.method == "PUT":
        offset = validated(int, request.GET.get("offset"))
        uploads.receive(upload, offset, int(request.META.get("CONTENT_LENGTH") or 0), request.read)
    return _state(upload)


def _state(upload: Upload) -> JsonResponse:
    return JsonResponse(
        {
            "url": reverse("upload-chunk", args=[upload.pk]),
            "size": upload.size,
            "received": upload.received,
            "page": upload.imported and upload.imported.get_absolute_url(),
        }
    )


@require_POST
def discard(request: Request, upload_id: int) -> HttpResponse:
    upload = reach(request.user, Upload.objects.filter(imported=None), Role.EDITOR, pk=upload_id)
    upload.delete()
    return redirect(upload.project)
