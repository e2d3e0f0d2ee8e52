"""A photo's own page: its tags as toggles, its details, and the photos most like it."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.reading.metadata import DATE
from labelpond.errors import InputError
from labelpond_web.datasets.history import photo_history
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.datasets.truth import Source
from labelpond_web.explore import indexes
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.matching import find_matches
from labelpond_web.explore.metadata import DAY
from labelpond_web.explore.mistakes import tagging_runs
from labelpond_web.explore.suggestions import likeliest_concepts
from labelpond_web.explore.tagging import answer_photos
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.results.views.annotation.evidence import labelled_tiles

SIMILAR_PHOTOS = 12
MOST_CHANGES = 50


def photo(request: Request, photo_id: int) -> HttpResponse:
    photo = reach(request.user, Photo, pk=photo_id)
    dataset, _ = photo_dataset(request, photo.dataset_id)
    known = dataset.photo_labels
    [row] = known.rows_of([photo.pk])
    labels = known.labels.tags_of(row) if row >= 0 else []
    context: dict[str, Any] = {
        **_index_state(dataset),
        "photo": photo,
        "labels": labels,
        "is_held": row >= 0,
        "history": photo_history(photo),
        "split": Split(known.labels.split[row]).name.capitalize() if row >= 0 else "None",
        "metadata": [
            (name, value, _url_of_value(dataset, name, value))
            for name, value in photo.metadata.items()
        ],
    }
    index, neighbours = context["index"], np.zeros(0, np.int64)
    if index and index.content and indexes.opened(index.content).vector_of(photo.pk) is not None:
        filters = PhotoFilters(like=photo.pk, nearest=SIMILAR_PHOTOS + 1, without=[photo.pk])
        similar = find_matches(dataset, filters)
        known, neighbours = similar.known, similar.first(SIMILAR_PHOTOS)
        captions = [similar.caption(each) for each in neighbours.tolist()]
        context["tiles"] = labelled_tiles(known.photo_ids[neighbours], known, captions, labels)
    if row >= 0 and dataset.can_edit:
        run = next(iter(tagging_runs(dataset)), None)
        likeliest = likeliest_concepts(known, photo.pk, run, neighbours)
        context["toggles"] = [(tag, tag in labels) for tag in dict.fromkeys(labels + likeliest)]
        context["concepts"] = sorted(known.labels.concepts, key=str.casefold)
    return TemplateResponse(request, "explore/photo.html", context)


@require_POST
def tag_photo(request: Request, photo_id: int) -> HttpResponse:
    """Answer only what was flipped, so that a teammate's changes meanwhile are kept."""
    photo = reach(request.user, Photo, Role.EDITOR, pk=photo_id)
    typed = filter(None, map(str.strip, request.POST.get("added", "").split(",")))
    before, after = request.POST.getlist("had"), [*request.POST.getlist("tag"), *typed]
    # A no comes first, since it takes a concept's children with it.
    answers = {name: Answer.NO for name in before if name not in after}
    answers |= {name: Answer.YES for name in after if name not in before}
    if len(answers) > MOST_CHANGES:
        raise InputError(f"Change at most {MOST_CHANGES} of a photo’s tags at a time.")
    with transaction.atomic():
        for name, answer in answers.items():
            ids = np.array([photo.pk])
            answer_photos(photo.dataset, request.user, ids, name, answer, Source.PERSON)
    if answers:
        messages.success(request, "The tags are saved.")
    return redirect("explore-photo", photo.pk)


def _url_of_value(dataset: Dataset, name: str, value: str) -> str:
    return PhotoFilters(metadata={name: value[:DAY] if name == DATE else value}).url(dataset.pk)


def _index_state(dataset: Dataset) -> dict[str, Any]:
    """Give the best index there is, and offers of better ones, or of any other if it failed."""
    descriptors = list(indexes.TITLES)
    index = indexes.best_index(dataset, descriptors)
    if index and (index.content or index.job.is_active):
        descriptors = descriptors[: descriptors.index(index.descriptor)]
    elif index:
        descriptors.remove(index.descriptor)
    return {
        "dataset": dataset,
        "index": index,
        "measure": index and indexes.TITLES[index.descriptor],
        "offers": indexes.offers(descriptors),
    }
