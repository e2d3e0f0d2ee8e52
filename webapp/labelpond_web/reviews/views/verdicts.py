"""A reviewer's way through their queue."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond_web.explore.suggestions import likeliest_concepts
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.results.models import CaseResult
from labelpond_web.reviews.models import Item, Review, Verdict
from labelpond_web.reviews.services import judge_case, judge_in_bulk, judge_photo
from labelpond_web.viewer.scene import first_layers, scene_of
from labelpond_web.viewer.views.cases import chosen_edit

BULK_SIZE = 48


def verdict(request: Request, verdict_id: int) -> HttpResponse:
    own = request.user.verdicts.select_related("item__review__run__dataset", "item__photo")
    verdict = reach(request.user, own, Role.REVIEWER, pk=verdict_id)
    item, review = verdict.item, verdict.item.review
    queue = own.filter(item__review=review)
    pending = queue.filter(decided=None).exclude(pk=verdict.pk)
    following = pending.filter(item__gt=item.pk).first() or pending.first()
    edit = None
    if item.result:
        own_latest = item.result.edits.filter(created_by=request.user).first()
        edit = chosen_edit(request, item.result.edits.all(), own_latest or verdict.edit)
    if request.method == "POST":
        if item.result:
            judge_case(verdict, request.POST.get("decision", ""), edit)
        else:
            judge_photo(verdict, [*request.POST.getlist("tag"), *_typed(request, "added")])
        return redirect(following or review)
    context = {
        "verdict": verdict,
        "review": review,
        "run": review.run,
        "position": queue.filter(item__lte=item.pk).count(),
        "size": queue.count(),
        "previous": queue.filter(item__lt=item.pk).last(),
        "next": following,
        "ahead": _assets_of(following.item) if following else [],
    }
    if item.result:
        scene = _scene(item.result, edit, review.is_blind)
        return TemplateResponse(
            request, "reviews/case.html", context | {"scene": scene, "edit": edit}
        )
    return TemplateResponse(request, "reviews/photo.html", context | _photo_context(verdict))


def _scene(result: CaseResult, edit: Any = None, blind: bool = False) -> dict[str, Any]:
    return scene_of(result.reference, [result], edit, can_edit=True, blind=blind)


def _assets_of(item: Item) -> list[str]:
    if item.photo:
        return [item.photo.get_absolute_url()]
    return first_layers(_scene(item.result)) if item.result else []


def _photo_context(verdict: Verdict) -> dict[str, Any]:
    item = verdict.item
    ticked = verdict.tags if verdict.decided else item.presumed
    listed, known = (
        item.proposed + item.presumed + ticked,
        item.review.base.photo_truth().photo_labels,
    )
    likeliest = likeliest_concepts(known, item.photo_id or 0, item.review.run)
    return {
        "tags": [(tag, tag in ticked) for tag in dict.fromkeys(listed)],
        "toggles": [(tag, False) for tag in likeliest if tag not in listed],
        "concepts": sorted(known.labels.concepts, key=str.casefold),
    }


def bulk(request: Request, review_id: int) -> HttpResponse:
    """Show many photos at once, for one verdict on all that are selected."""
    review = reach(request.user, Review, Role.REVIEWER, pk=review_id)
    pending = review.verdicts.filter(reviewer=request.user, decided=None, item__result=None)
    pending = pending.select_related(
        "item__photo", "item__review__base", "item__review__run__dataset", "reviewer"
    )
    if request.method == "POST":
        _judge_selected(request, pending)
        return redirect("bulk-review", review.pk)
    if not (shown := pending[:BULK_SIZE]):
        return redirect(review)
    context = {"review": review, "verdicts": shown, "left": pending.count()}
    return TemplateResponse(request, "reviews/bulk.html", context)


@transaction.atomic
def _judge_selected(request: Request, pending: QuerySet[Verdict]) -> None:
    ids = [pk for pk in request.POST.getlist("verdict") if pk.isdecimal() and len(pk) < 18]
    accepts = request.POST.get("action") == "accept"
    for verdict in pending.filter(pk__in=ids):
        judge_in_bulk(verdict, accepts, _typed(request, "added"), _typed(request, "removed"))


def _typed(request: Request, name: str) -> list[str]:
    return [tag.strip() for tag in request.POST.get(name, "").split(",")]
