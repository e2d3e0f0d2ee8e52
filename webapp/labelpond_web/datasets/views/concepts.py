"""The list of a dataset's concepts, where they are renamed, merged and dropped."""

from functools import lru_cache
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from labelpond.errors import InputError
from labelpond_web.datasets import concepts
from labelpond_web.datasets.labels import PhotoLabels, concept_counts
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.datasets.views.tables import concept_table
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role


def listing(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset.objects.filter(kind=Kind.PHOTOS), pk=dataset_id)
    if dataset.current is None:
        return redirect(dataset)
    browse = reverse("browse", args=[dataset.pk])
    counts = _counts(dataset.current.labels)
    table = concept_table(request, counts, lambda name: f"{browse}?{urlencode({'concept': name})}")
    context = {"dataset": dataset, "table": table, "counts": counts}
    return TemplateResponse(request, "datasets/concepts.html", context)


@lru_cache(maxsize=16)
def _counts(labels: str) -> list[tuple[str, int, int]]:
    """Remembered by key, since filtering and paging the list ask again."""
    return concept_counts(PhotoLabels.load(path_of(labels)).labels)


@require_POST
def change(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    names = request.POST.getlist("concept")
    try:
        if "drop" in request.POST:
            version = concepts.drop(dataset, request.user, names)
        else:
            version = concepts.rename(dataset, request.user, names, request.POST.get("name", ""))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{version.note}, in version {version.number}.")
    return redirect("concepts", dataset.pk)
