"""One photo's page within a run."""

import numpy as np
from django.http import Http404, HttpResponse
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Photo
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.evidence import evidence
from labelpond_web.runs.models import Run


def tagged_photo(request: Request, run_id: int, photo_id: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    rows = np.flatnonzero(tagging.photo_ids == photo_id)
    if not len(rows):
        raise Http404
    row = int(rows[0])
    context = {
        "run": tagging.run,
        "photo": Photo.objects.get(pk=photo_id),
        **evidence(tagging, tagging.prediction, row, tagging.answers(row)),
        "previous": row > 0 and tagging.photo_url(row - 1),
        "next": row + 1 < len(tagging.photo_ids) and tagging.photo_url(row + 1),
    }
    return TemplateResponse(request, "results/annotation/photo.html", context)
