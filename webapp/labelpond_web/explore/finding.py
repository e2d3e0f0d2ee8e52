"""The pages that find photos: those like another, and those that a text describes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from labelpond.annotation.labels import Split
from labelpond_web.datasets.history import photo_history
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore import indexes, queries
from labelpond_web.explore.indexes import TITLES, Indexed
from labelpond_web.explore.pages import photo_dataset
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.evidence import labelled_tiles

MOST_FOUND = 240
FOUND_PER_PAGE = 24


def photo(request: Request, photo_id: int) -> HttpResponse:
    photo = reach(request.user, Photo, pk=photo_id)
    dataset, _ = photo_dataset(request, photo.dataset_id)
    known = dataset.photo_labels
    [row] = known.rows_of(np.array([photo.pk]))
    labels = known.labels.tags_of(row) if row >= 0 else []
    context: dict[str, Any] = {
        **_index_state(dataset, list(TITLES)),
        "photo": photo,
        "labels": labels,
        "is_held": row >= 0,
        "history": photo_history(photo),
        "split": Split(known.labels.split[row]).name.capitalize() if row >= 0 else "None",
    }
    if (index := context["index"]) and index.content:
        indexed = Indexed.load(index.content)
        if len(own := np.flatnonzero(indexed.photo_ids == photo.pk)):
            vector = indexed.vectors[own[0]].tobytes()
            ids, cosines = indexes.nearest(index.content, vector, MOST_FOUND + 1)
            others = np.flatnonzero(ids != photo.pk)[:MOST_FOUND]
            context |= _found(request, known, ids[others], cosines[others], labels)
    return TemplateResponse(request, "explore/photo.html", context)


def search(request: Request, dataset_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id)
    context = _index_state(dataset, ["siglip"])
    index, text = context["index"], request.GET.get("q", "").strip()
    if index and index.content and text:
        context["query"] = query = queries.ask_text(dataset, text)
        if query.vector:
            ids, cosines = indexes.nearest(index.content, bytes(query.vector), MOST_FOUND)
            context |= _found(request, dataset.photo_labels, ids, cosines, text.lower().split())
    return TemplateResponse(request, "explore/search.html", context)


@require_POST
def make_index(request: Request, dataset_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    indexes.request_index(dataset, request.POST.get("descriptor", ""))
    return HttpResponseClientRefresh()


def _index_state(dataset: Dataset, descriptors: list[str]) -> dict[str, Any]:
    """The best index there is, and offers of better ones, or of any if it failed."""
    index = indexes.best_index(dataset, descriptors)
    if index and (index.content or index.job.is_active):
        descriptors = descriptors[: descriptors.index(index.descriptor)]
    return {
        "dataset": dataset,
        "index": index,
        "measure": index and TITLES[index.descriptor],
        "offers": indexes.offers(
            [each for each in descriptors if not index or each != index.descriptor]
        ),
    }


def _found(
    request: Request,
    known: PhotoLabels,
    ids: np.ndarray,
    cosines: np.ndarray,
    marked: Sequence[str],
) -> dict[str, Any]:
    page = Paginator(np.arange(len(ids)), FOUND_PER_PAGE).get_page(request.GET.get("page"))
    captions = [f"#{rank + 1} · cosine {cosines[rank]:.3f}" for rank in page]
    return {"page": page, "tiles": labelled_tiles(ids[list(page)], known, captions, marked)}
