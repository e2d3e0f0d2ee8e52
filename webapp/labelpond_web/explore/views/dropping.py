"""Trying a run's model on one photo."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from labelpond.errors import InputError
from labelpond_web.explore import queries
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.evidence import evidence
from labelpond_web.results.views.annotation.frame import run_tab
from labelpond_web.runs.models import Run


def try_photo(request: Request, run_id: int) -> HttpResponse:
    """Tag a dropped photo. Viewers may do so too, since it changes nothing in the project."""
    run = reach(request.user, Run, pk=run_id)
    if request.method == "POST":
        upload = request.FILES.get("photo")
        if not isinstance(upload, TemporaryUploadedFile):
            raise InputError("Choose a photo.")
        dropped = queries.drop_photo(run, Path(upload.temporary_file_path()), upload.name or "")
        return redirect(f"{reverse('try-photo', args=[run.pk])}?photo={dropped.pk}")
    tagging = Tagging(run)
    return run_tab(request, tagging, "explore/try.html", **_outcome(tagging, request))


def _outcome(tagging: Tagging, request: Request) -> dict[str, Any]:
    number, photos = request.GET.get("photo", ""), tagging.run.dropped_photos.select_related("job")
    dropped = photos.filter(pk=number[:18]).first() if number.isdecimal() else None
    if not dropped or not dropped.prediction:
        return {"dropped": dropped}
    prediction = queries.prediction_of(dropped, tagging.prediction.concepts)
    source = f"data:image/jpeg;base64,{b64encode(dropped.preview).decode()}"
    return {"dropped": dropped, "source": source, **evidence(tagging, prediction, 0, {})}
