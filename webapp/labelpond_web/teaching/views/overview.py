"""A dataset's Teach tab: the concepts being taught, and how to begin another."""

from dataclasses import dataclass
from urllib.parse import urlencode

import numpy as np
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.annotation.labels import Answer
from labelpond.annotation.teaching.lesson import SCREEN
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.explore.metadata_indexes import metadata_table
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.projects.access import Request
from labelpond_web.projects.models import Role
from labelpond_web.teaching import services
from labelpond_web.teaching.models import DescriptorSet, TeachingIndex
from labelpond_web.teaching.steps import current_index, method_of, teachable_ids

MOST_SUGGESTIONS = 2000


@dataclass(frozen=True)
class TaughtConcept:
    concept_id: int
    name: str
    yeses: int
    noes: int
    teachers: list[str]


def overview(request: Request, dataset_id: int) -> HttpResponse:
    is_post = request.method == "POST"
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR if is_post else Role.VIEWER)
    if is_post:
        try:
            name, examples = request.POST.get("name", ""), ticked_ids(request)
            concept_id = services.begin(
                dataset, request.user, name, examples, _descriptor_set(request)
            )
            return redirect("teach-concept", dataset.pk, concept_id)
        except InputError as error:
            messages.error(request, str(error))
    context = {
        "dataset": dataset,
        "taught": _taught(dataset),
        "suggestions": dataset.photo_labels.labels.concepts[:MOST_SUGGESTIONS],
        "index": TeachingIndex.objects.filter(dataset=dataset).first(),
        "download_bytes": sum(method_of(DescriptorSet.PRETRAINED).pending_downloads().values()),
    }
    return TemplateResponse(request, "teaching/overview.html", context)


def examples(request: Request, dataset_id: int) -> HttpResponse:
    """Show random photos to pick from, after those that are picked already."""
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    ids = teachable_ids(dataset.photo_labels)
    is_picked = np.isin(ids, list(ticked_ids(request)))
    is_offered = ~is_picked
    if text := request.GET.get("path", "").strip():
        is_offered &= metadata_table(dataset).named_like(text, ids)
    others = np.random.default_rng().permutation(ids[is_offered])[:SCREEN]
    photos = photos_in_order([*ids[is_picked], *others])
    context = {"photos": photos, "picked": int(is_picked.sum())}
    return TemplateResponse(request, "teaching/examples.html", context)


@require_POST
def change_descriptors(request: Request, dataset_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    current_index(dataset, _descriptor_set(request))
    return redirect("teach", dataset.pk)


@require_POST
def tag_collection(request: Request, dataset_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    try:
        run = services.tag_collection(dataset, request.user)
        shown = urlencode({"tag": request.POST.get("concept", "")})
        return redirect(f"{run.get_absolute_url()}?{shown}")
    except InputError as error:
        messages.error(request, str(error))
        return redirect("teach", dataset.pk)


def ticked_ids(request: Request) -> set[int]:
    values = (request.POST if request.method == "POST" else request.GET).getlist("photo")
    return {int(value) for value in values if value.isdecimal() and len(value) < 19}


def _descriptor_set(request: Request) -> str:
    return (
        descriptor_set
        if (descriptor_set := request.POST.get("descriptor_set", "")) in DescriptorSet.values
        else ""
    )


def _taught(dataset: Dataset) -> list[TaughtConcept]:
    teachers: dict[int, set[str]] = {}
    pairs = dataset.teaching_screens.order_by().values_list("concept_id", "user__username")
    for concept_id, teacher in pairs.distinct():
        if topic := services.topic_of(dataset, concept_id):
            teachers.setdefault(topic.concept_id, set()).update(filter(None, [teacher]))
    topics = filter(None, (services.topic_of(dataset, concept_id) for concept_id in teachers))
    taught = (
        TaughtConcept(
            topic.concept_id,
            topic.name,
            topic.count(Answer.YES),
            topic.count(Answer.NO),
            sorted(teachers[topic.concept_id]),
        )
        for topic in topics
    )
    return sorted(taught, key=lambda each: each.name.casefold())
