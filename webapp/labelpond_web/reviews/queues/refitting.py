"""The next round of a review of scans: learn from its corrections, and review what is left."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from labelpond.errors import InputError
from labelpond_web.datasets.models import Kind
from labelpond_web.jobs.work import Phase
from labelpond_web.reviews.models import Item, Order, Review
from labelpond_web.reviews.queues.corrections import apply_corrections, plan_corrections
from labelpond_web.reviews.services import possible_reviewers, start_review
from labelpond_web.runs.models import Origin, Run
from labelpond_web.runs.services import launch

PRESET = "trained"


@transaction.atomic
def refit(review: Review, user: User) -> Run:
    """Apply the agreed corrections, and queue a run of `trained` that ends by starting a review.

    That review has this one's size and reviewers. If `trained` cannot run, nothing is applied.
    """
    if review.run.dataset.kind != Kind.SCANS:
        raise InputError("Only a review of scans can be followed by a refit.")
    if plan_corrections(review)[1].patch.size:
        apply_corrections(review, user)
    reviewed, size = review.run, review.items.count()
    is_refit = reviewed.preset == PRESET and reviewed.origin == Origin.LAUNCHED
    next_round = {
        "reviewer_ids": sorted(set(review.verdicts.values_list("reviewer", flat=True))),
        "size": size,
        "is_shared_out": review.verdicts.count() == size,
    }
    changes = dict(reviewed.changes) if is_refit else {}
    then = Phase("reviews.next-round", [next_round], weight=0.001)
    return launch(reviewed.dataset, user, PRESET, changes, then=[then])


def start_next_round(run: Run, reviewer_ids: Sequence[int], size: int, is_shared_out: bool) -> None:
    """Queue the least confident of the cases that have no mask yet, or else of all."""
    reviewers = list(possible_reviewers(run).filter(pk__in=reviewer_ids))
    if run.reviews.exists() or not (run.created_by and reviewers):  # a retry makes no second one
        return
    results = run.cases.filter(reference__mask="") or run.cases.all()
    ranked = sorted(results, key=lambda result: result.outcome.trust)[:size]
    items = [Item(result=result) for result in ranked]
    start_review(
        run,
        run.created_by,
        reviewers,
        Order.UNCERTAIN,
        size,
        is_shared_out=is_shared_out,
        items=items,
    )
