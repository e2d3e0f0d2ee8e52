"""Starting a review, following it, and acting on it."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Coalesce
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from labelpond.errors import InputError
from labelpond_web.datasets.models import ChangeSet, Dataset, Kind
from labelpond_web.datasets.undoing import UndoneChanges
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.matching import find_matches
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.binning import outside_bin
from labelpond_web.projects.models import Role
from labelpond_web.reviews import services, signoff
from labelpond_web.reviews.blinding import hides_findings
from labelpond_web.reviews.forms import ReviewForm
from labelpond_web.reviews.models import Review
from labelpond_web.reviews.queues.findings import ReviewResults, VerdictTally
from labelpond_web.reviews.queues.selection import select_chosen
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, LazyRows, Row, Table

ITEM_NAME = Coalesce("photo__path", "result__reference__case__name", output_field=TextField())


def with_progress(reviews: QuerySet[Review], user: User) -> QuerySet[Review]:
    yours = Q(items__verdicts__reviewer=user, items__verdicts__decided=None)
    yours &= Q(pk__in=services.unfinished_reviews(user).values("pk"))
    return reviews.order_by("-pk").annotate(
        assigned=Count("items__verdicts"),
        decided=Count("items__verdicts__decided"),
        yours=Count("items__verdicts", filter=yours),
    )


def reviews(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    shown = with_progress(outside_bin(Review.objects.filter(run__dataset=dataset)), request.user)
    return TemplateResponse(request, "reviews/list.html", {"dataset": dataset, "reviews": shown})


def run_panel(request: Request, run_id: int) -> HttpResponse:
    """Show a run's reviews and sign-offs, as part of its page."""
    run = reach(request.user, Run, pk=run_id)
    request.user.unread_notices.filter(run=run).delete()
    told = run.reviews.filter(is_blind=False)
    if run.can_edit:
        told |= run.reviews.exclude(pk__in=services.unfinished_reviews(request.user).values("pk"))
    context = {
        "run": run,
        "reviews": with_progress(told, request.user),
        "sign_offs": run.sign_offs.select_related("signer"),
        "content_hash": signoff.content_hash(run),
    }
    return TemplateResponse(request, "reviews/run_panel.html", context)


@require_POST
def sign_off(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.REVIEWER, pk=run_id)
    signoff.sign_off(run, request.user, request.POST.get("content_hash", ""))
    messages.success(request, "Signed off.")
    return redirect(run)


def new_review(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    chosen: list[int] = []
    if "view" in request.GET and run.dataset.kind == Kind.PHOTOS:
        matches = find_matches(run.dataset, PhotoFilters.from_query(QueryDict(request.GET["view"])))
        chosen = matches.known.photo_ids[matches.first(services.MOST_ITEMS)].tolist()
        if not chosen:
            raise InputError("No photo matches, so there is nothing to review.")
    form = ReviewForm(run, request.user, request.POST or None, len(chosen))
    if form.is_valid():
        try:
            items = select_chosen(run, chosen[: form.cleaned_data["size"]]) if chosen else []
            return redirect(
                services.start_review(run, request.user, items=items, **form.cleaned_data)
            )
        except InputError as error:
            form.add_error("order", str(error))
    return TemplateResponse(request, "reviews/new.html", {"run": run, "form": form})


def review(request: Request, review_id: int) -> HttpResponse:
    review = reach(request.user, Review, pk=review_id)
    review.notices.filter(user=request.user).delete()
    findings = ReviewResults(review)
    is_scans = review.run.dataset.kind == Kind.SCANS
    progress = review.verdicts.values("reviewer__username").order_by("reviewer__username")
    takers = services.possible_reviewers(review.run)
    stranded = review.verdicts.filter(decided=None).exclude(reviewer__in=takers)
    context = {
        "review": review,
        "is_scans": is_scans,
        "next": review.verdicts.filter(reviewer=request.user, decided=None).first(),
        "progress": progress.annotate(assigned=Count("pk"), done=Count("decided")),
        "agreement": findings.agreement(),
        "precision": None if hides_findings(review, request.user) else findings.precision(),
        "changes": findings.corrections,
        "disputed": findings.disputed,
        "applied": ChangeSet.objects.filter(pk__in=review.items.values("applied")).last(),
        "undone": UndoneChanges(review.run.dataset),
        "takers": takers,
        "stranded": sorted(set(stranded.values_list("reviewer__username", flat=True))),
        "table": _items_table(request, review),
    }
    return TemplateResponse(request, "reviews/review.html", context)


def _items_table(request: Request, review: Review) -> Table:
    items = review.items.annotate(name=ITEM_NAME).prefetch_related("verdicts__reviewer")

    def row(item: Any) -> Row:
        verdicts = item.verdicts.all()
        own = next((each for each in verdicts if each.reviewer_id == request.user.pk), None)
        # Others' verdicts would sway someone who has yet to decide.
        seen = [] if own and not own.decided else [each for each in verdicts if each.decided]
        state = "Decided" if len(seen) == len(verdicts) else "Waiting"
        if seen and item.tally and VerdictTally.model_validate_json(item.tally).is_disputed:
            state = "Disputed"
        said = "; ".join(f"{each.reviewer}: {each.in_words()}" for each in seen)
        style = {"Disputed": "warning", "Decided": "good"}.get(state, "queued")
        url = own.get_absolute_url() if own and review.can_review else ""
        if review.can_edit and (own is None or state == "Disputed" or item.ruling_id):
            url = reverse("review-item", args=[item.pk])
        return Row(
            {"item": item.name, "state": state, "verdicts": said}, url, styles={"state": style}
        )

    columns = [Column("item", "Item"), Column("state", "State"), Column("verdicts", "Verdicts")]
    rows = LazyRows(review.items.count(), lambda part: map(row, items[part]))
    return Table(request, "items", columns, rows)


@require_POST
def reassign(request: Request, review_id: int) -> HttpResponse:
    review = reach(request.user, Review, Role.EDITOR, pk=review_id)
    assigned = User.objects.filter(pk__in=review.verdicts.values("reviewer"))
    giver = get_object_or_404(assigned, username=request.POST.get("from"))
    able = services.possible_reviewers(review.run)
    taker = get_object_or_404(able, username=request.POST.get("to"))
    services.reassign(review, giver, taker, request.user)
    return redirect(review)
