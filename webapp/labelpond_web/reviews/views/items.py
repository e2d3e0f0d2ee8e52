"""The pages on which an editor settles a disputed item, and applies the corrections."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond.errors import InputError
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.truth.effects import effects_of
from labelpond_web.datasets.views.changes import shown_case_effects, shown_effects
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.reviews import services
from labelpond_web.reviews.models import Item, Review
from labelpond_web.reviews.queues import corrections, refitting
from labelpond_web.reviews.queues.findings import is_disputed
from labelpond_web.viewer.scene import scene_of
from labelpond_web.viewer.views.cases import chosen


def item(request: Request, item_id: int) -> HttpResponse:
    item = reach(request.user, Item, Role.EDITOR, pk=item_id)
    # Others' verdicts would sway someone who has yet to decide.
    if own := item.verdicts.filter(reviewer=request.user, decided=None).first():
        return redirect(own)
    decided = item.verdicts.exclude(decided=None).select_related("reviewer", "edit")
    if request.method == "POST":
        ruling = get_object_or_404(decided, pk=validated(int, request.POST.get("verdict")))
        services.settle_dispute(ruling, request.user)
        return redirect(item.review)
    context: dict[str, Any] = {
        "item": item,
        "review": item.review,
        "verdicts": decided,
        "own": decided.filter(reviewer=request.user).first(),
        "is_disputed": is_disputed(list(decided)),
    }
    if result := item.result:
        edit = context["edit"] = chosen(request, "edit", result.edits.all())
        context["scene"] = scene_of(result.reference, [result], edit, blind=item.review.is_blind)
    return TemplateResponse(request, "reviews/item_verdicts.html", context)


def apply_corrections(request: Request, review_id: int) -> HttpResponse:
    """Show what the agreed corrections would change, and apply them when asked."""
    review = reach(request.user, Review, Role.EDITOR, pk=review_id)
    dataset = review.run.dataset
    if request.method == "POST":
        try:
            change = corrections.apply_corrections(review, request.user)
        except InputError as error:
            messages.error(request, str(error))
        else:
            done = f"{change.version} has the corrections. Earlier runs can be rescored on it."
            messages.success(request, done)
        return redirect(review)
    _, planned = corrections.plan_corrections(review)
    if isinstance(planned, corrections.MaskCorrections):
        shown = shown_case_effects(dataset.current, planned.patch)
        shown["kept_cases"] = dataset.cases.filter(pk__in=planned.conflicts)
        shown["unfit_cases"] = dataset.cases.filter(pk__in=planned.unfit)
    else:
        shown = shown_effects(effects_of(dataset.photo_truth(), planned.patch, planned.conflicts))
    context = {"review": review, "has_changes": planned.patch.size > 0}
    return TemplateResponse(request, "reviews/corrections.html", context | shown)


@require_POST
def refit(request: Request, review_id: int) -> HttpResponse:
    review = reach(request.user, Review, Role.EDITOR, pk=review_id)
    try:
        run = refitting.refit(review, request.user)
    except InputError as error:
        messages.error(request, f"Nothing was applied or fitted. {error}")
        return redirect(review)
    messages.success(request, "When this run ends, its least confident cases will be in the Inbox.")
    return redirect(run)
