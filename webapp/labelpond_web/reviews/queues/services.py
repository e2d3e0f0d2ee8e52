"""Starting a review, and giving verdicts."""

from collections.abc import Iterable
from itertools import chain

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labelpond.annotation.spelling import check_tag_length, folded, tidied
from labelpond.errors import InputError
from labelpond_web.projects.access import visible
from labelpond_web.projects.activity import log
from labelpond_web.projects.models import Role
from labelpond_web.reviews.models import Decision, Item, Notice, Order, Review, Verdict
from labelpond_web.reviews.queues.selection import select
from labelpond_web.runs.models import Run
from labelpond_web.viewer.models import MaskEdit

MOST_ITEMS = 5000
MOST_TAGS = 1000  # on one photo


def possible_reviewers(run: Run) -> QuerySet[User]:
    able = run.dataset.project.memberships.filter(role__gte=Role.REVIEWER)
    return User.objects.filter(pk__in=able.values("user"), is_active=True).order_by("username")


def unfinished_reviews(user: User) -> QuerySet[Review]:
    """Those in which the user has items left, and still has the role to judge them."""
    undecided = user.verdicts.filter(decided=None).values("item__review")
    return visible(user, Review, Role.REVIEWER).filter(pk__in=undecided)


def start_review(
    run: Run,
    user: User,
    reviewers: Iterable[User],
    order: str,
    size: int,
    *,
    name: str = "",
    is_blind: bool = False,
    is_shared_out: bool = False,
    seed: int | None = None,
) -> Review:
    """Every reviewer gets every item, unless the items are shared out among them."""
    if not run.job.is_done:
        raise InputError("Only a finished run can be reviewed.")
    reviewers, items = list(reviewers), select(run, order, size, seed)
    name = name or (Order(order).label if is_blind else f"{Order(order).label}: {run}")[:120]
    with transaction.atomic():
        review = run.reviews.create(name=name, order=order, is_blind=is_blind, created_by=user)
        for item in items:
            item.review = review
        Verdict.objects.bulk_create(
            Verdict(item=item, reviewer=reviewer)
            for index, item in enumerate(Item.objects.bulk_create(items))
            for reviewer in ([reviewers[index % len(reviewers)]] if is_shared_out else reviewers)
        )
        Notice.objects.bulk_create(Notice(user=each, review=review) for each in reviewers)
        log(run.dataset.project_id, user, f"started the review “{review}”")
    return review


@transaction.atomic
def reassign(review: Review, giver: User, taker: User, user: User) -> None:
    """Hand over what is undecided. Items that the taker has already are only withdrawn."""
    if giver == taker:
        return
    pending = review.verdicts.filter(reviewer=giver, decided=None)
    pending.filter(item__verdicts__reviewer=taker).delete()
    pending.update(reviewer=taker)
    review.notices.create(user=taker)
    log(review.run.dataset.project_id, user, f"passed {giver}'s part of “{review}” to {taker}")


def judge_photo(verdict: Verdict, tags: Iterable[str]) -> None:
    """`tags` is all that the photo should have.

    A tag is spelled as the dataset, the run or another reviewer of the photo already spells it.
    """
    item = verdict.item
    others = item.verdicts.exclude(pk=verdict.pk).values_list("tags", flat=True)
    known = item.review.run.version.photo_labels.labels.concepts
    spelling = {folded(name): name for name in chain(*others, item.proposed, known)}
    chosen = {spelling.setdefault(folded(tag), tag) for tag in map(tidied, tags) if tag}
    if len(chosen) > MOST_TAGS:
        raise InputError(f"This gives a photo {len(chosen):,} tags; the limit is {MOST_TAGS:,}.")
    for tag in chosen.difference(known):
        check_tag_length(tag)
    _decide(verdict, tags=sorted(chosen))


def judge_case(verdict: Verdict, decision: str, edit: MaskEdit | None = None) -> None:
    if decision not in Decision.values:
        raise InputError(f"The decision must be one of: {', '.join(Decision.values)}.")
    _decide(verdict, decision=decision, edit=edit)


@transaction.atomic
def _decide(verdict: Verdict, **values: object) -> None:
    own = Verdict.objects.filter(pk=verdict.pk, reviewer=verdict.reviewer_id)
    if not own.update(decided=timezone.now(), **values):
        raise InputError("This item has been passed to someone else.")
    review = verdict.item.review
    action = (
        f"{'judged again' if verdict.decided else 'judged'} item {verdict.item_id} of “{review}”"
    )
    log(review.run.dataset.project_id, verdict.reviewer, action)
