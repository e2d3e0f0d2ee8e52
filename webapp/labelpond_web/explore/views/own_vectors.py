"""The page on which vectors are uploaded."""

from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond_web.explore.own_vectors import upload_vectors
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.projects.access import Request
from labelpond_web.projects.models import Role


def own_vectors(request: Request, dataset_id: int) -> HttpResponse:
    if request.method == "POST":
        dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
        file = request.FILES.get("vectors")
        if not isinstance(file, TemporaryUploadedFile):
            raise InputError("Choose a file of vectors.")
        upload_vectors(dataset, Path(file.temporary_file_path()), file.name or "", request.user)
        return redirect("own-vectors", dataset.pk)
    dataset, version = photo_dataset(request, dataset_id)
    context = {
        "dataset": dataset,
        "photos": len(version.photo_labels.photo_ids),
        "pending": dataset.vector_files.filter(content="").first(),
        "current": dataset.vector_files.exclude(content="").first(),
    }
    return TemplateResponse(request, "explore/own_vectors.html", context)
