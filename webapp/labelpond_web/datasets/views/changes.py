"""A dataset's versions, what each change did, and undoing or restoring."""

from typing import Annotated, Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import Field

from labelpond.errors import InputError
from labelpond_web.datasets import labelling, undoing
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.models import ChangeSet, Dataset, Kind, Version
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.datasets.truth import CaseTruth, PhotoTruth
from labelpond_web.datasets.truth.effects import MOST_EXAMPLES, Effects, Example, effects_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role

PER_PAGE = 50
PhotoIds = list[Annotated[int, Field(gt=0, lt=2**63)]]


def versions(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    run_count = Count("runs", filter=Q(runs__in_bin_until=None))
    listed = dataset.versions.select_related("created_by").annotate(run_count=run_count)
    page = Paginator(listed.order_by("-number"), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "dataset": dataset,
        "page": page,
        "draft": dataset.draft(),
        "undone": undoing.UndoneChanges(dataset),
    }
    return TemplateResponse(request, "datasets/versions.html", context)


def change_set(request: Request, change_id: int) -> HttpResponse:
    change = reach(request.user, ChangeSet, pk=change_id)
    dataset, previous = reach(request.user, Dataset, pk=change.dataset_id), change.previous()
    version = dataset.versions.filter(change__gte=change.pk).last()
    earlier = dataset.versions.filter(change__lt=change.pk).first()
    together = dataset.changes.filter(pk__gt=earlier.change_id if earlier else 0)
    if version:
        together = together.filter(pk__lte=version.change_id)
    listed = together.select_related("created_by").defer("patch_bytes", "slots").reverse()
    if dataset.kind == Kind.PHOTOS:
        before = previous.photo_truth() if previous else PhotoTruth()
        shown = shown_effects(effects_of(before, change.photo_patch()))
    else:
        shown = shown_case_effects(earlier, change.case_patch())
    undone = undoing.UndoneChanges(dataset)
    context = {
        "change": change,
        "dataset": dataset,
        "version": version,
        "can_undo": change.can_edit and previous and change.pk not in undone,
        "undone": undone,
        "page": Paginator(listed, PER_PAGE).get_page(request.GET.get("page")),
    }
    return TemplateResponse(request, "datasets/change.html", context | shown)


def undo(request: Request, change_id: int) -> HttpResponse:
    """Show what undoing a change would do, and do it when asked."""
    change = reach(request.user, ChangeSet, Role.EDITOR, pk=change_id)
    dataset = reach(request.user, Dataset, pk=change.dataset_id)
    try:
        if request.method == "POST":
            made = undoing.undo(change, request.user)
            messages.success(request, "The change is undone.")
            return redirect(made)
        plan = undoing.plan_undo(change)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(change)
    if isinstance(plan.patch, PhotoTruth):
        truth = dataset.photo_truth()
        shown = shown_effects(effects_of(truth, plan.patch.differing_from(truth)))
    else:
        shown = shown_case_effects(dataset.current, plan.patch)
    context = {"change": change, "dataset": dataset, "kept": plan.kept}
    return TemplateResponse(request, "datasets/undo.html", context | shown)


@require_POST
def restore_version(request: Request, version_id: int) -> HttpResponse:
    version = reach(request.user, Version, Role.EDITOR, pk=version_id)
    try:
        return redirect(undoing.restore(version, request.user))
    except InputError as error:
        messages.info(request, str(error))
        return redirect("versions", version.dataset_id)


@require_POST
def remove_photos(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    ids = validated(PhotoIds, request.POST.getlist("photo"))
    return redirect(labelling.remove_photos(dataset, request.user, ids))


def shown_effects(effects: Effects) -> dict[str, Any]:
    """Give what "datasets/effects.html" needs to show a change to photos."""
    return {
        "effects": effects.counts,
        "sentences": effects.concepts,
        "examples": _tiles(effects.examples),
        "conflicts": _tiles(effects.conflicts),
        "most_examples": MOST_EXAMPLES,
    }


def shown_case_effects(before: Version | None, patch: CaseTruth) -> dict[str, Any]:
    """Give what "datasets/effects.html" needs to show a change to cases."""
    references = before.references.filter(case__in=list(patch.masks)[:PER_PAGE]) if before else ()
    held = before.case_truth().masks if before else {}
    counts = {
        "Cases added": sum(case not in held for case in patch.masks),
        "Cases removed": sum(mask is None for mask in patch.masks.values()),
        "Masks changed": sum(
            case in held and mask is not None for case, mask in patch.masks.items()
        ),
    }
    return {
        "effects": [(what, count) for what, count in counts.items() if count],
        "sentences": ["The masks’ labels or regions change."] if patch.schema else [],
        "references": references,
    }


def _tiles(examples: list[Example]) -> list[Tile]:
    photos = photos_in_order(each.photo_id for each in examples)
    return [
        Tile(photo, reverse("explore-photo", args=[photo.pk]), photo.path, each.badges)
        for photo, each in zip(photos, examples, strict=True)
    ]
