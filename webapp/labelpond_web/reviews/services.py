"""Starting a review, and giving verdicts."""

from collections.abc import Iterable, Sequence
from itertools import chain

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError
from labelpond_web.datasets.truth.naming import ConceptFinder, checked_name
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
    """Return the reviews in which the user has items left, and still has the role to judge them."""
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
    items: Sequence[Item] = (),
) -> Review:
    """Every reviewer gets every item, unless the items are shared out among them.

    The items are chosen by `order` and `size`, unless they are given.
    """
    if not (items or run.job.is_done):
        raise InputError("Only a finished run can be reviewed.")
    base = run.dataset.changes.latest("pk")
    reviewers, items = list(reviewers), items or select(run, base, order, size, seed)
    name = name or (Order(order).label if is_blind else f"{Order(order).label}: {run}")[:120]
    with transaction.atomic():
        review = run.reviews.create(
            name=name, order=order, base=base, is_blind=is_blind, created_by=user
        )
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
    review.items.filter(verdicts__in=pending).update(tally="")
    pending.filter(item__verdicts__reviewer=taker).delete()
    pending.update(reviewer=taker)
    review.notices.create(user=taker)
    log(review.run.dataset.project_id, user, f"passed {giver}'s part of “{review}” to {taker}")


def judge_photo(verdict: Verdict, tags: Iterable[str], denied: Iterable[str] | None = None) -> None:
    """`tags` is all that the photo should have, unless `denied` lists the only ones that it lacks.

    A tag is spelled as the dataset, the run or another reviewer of the photo already spells it.
    """
    item = verdict.item
    others = item.verdicts.exclude(pk=verdict.pk).values_list("tags", flat=True)
    spelling = {folded(name): name for name in chain(*others, item.proposed)}
    finder = ConceptFinder(item.review.base.photo_truth().vocabulary)

    def spelled(tag: str) -> str:
        if (concept_id := finder.find(tag)) is not None:
            return finder.vocabulary.title(concept_id)
        return spelling.setdefault(folded(tag), checked_name(tag))

    chosen = {spelled(tag) for tag in map(tidied, tags) if tag}
    if len(chosen) > MOST_TAGS:
        raise InputError(f"This gives a photo {len(chosen):,} tags; the limit is {MOST_TAGS:,}.")
    if denied is not None:
        denied = sorted({spelled(tag) for tag in map(tidied, denied) if tag})
        chosen.difference_update(denied)
    _decide(verdict, tags=sorted(chosen), denied=denied)


def judge_in_bulk(
    verdict: Verdict, accepts: bool, added: Sequence[str] = (), removed: Sequence[str] = ()
) -> None:
    """Accept or reject what the run proposes to change. Rejecting keeps the labels as they are."""
    item = verdict.item
    proposed, labelled = set(item.proposed), set(item.labelled or ())
    tags, denied = labelled, set[str]()
    if accepts:
        tags = labelled | proposed
        if item.review.order == Order.SUSPECT:  # the proposal is the labels, put right
            denied = labelled - proposed
    elif len(proposed - labelled) == 1:  # of several, some may be right
        denied = proposed - labelled
    wanted = set(map(folded, added))
    denied = {tag for tag in denied if folded(tag) not in wanted}
    judge_photo(verdict, [*tags, *added], [*denied, *removed])


def judge_case(verdict: Verdict, decision: str, edit: MaskEdit | None = None) -> None:
    if decision not in Decision.values:
        raise InputError(f"The decision must be one of: {', '.join(Decision.values)}.")
    _decide(verdict, decision=decision, edit=edit)


@transaction.atomic
def settle_dispute(verdict: Verdict, user: User) -> None:
    """Let this verdict alone decide its item's corrections."""
    Item.objects.filter(pk=verdict.item_id).update(tally="", ruling=verdict, is_applied=False)
    review = verdict.item.review
    action = f"chose {verdict.reviewer}'s verdict on item {verdict.item_id} of “{review}”"
    log(review.run.dataset.project_id, user, action)


@transaction.atomic
def _decide(verdict: Verdict, **values: object) -> None:
    Item.objects.filter(pk=verdict.item_id).update(tally="", ruling=None, is_applied=False)
    own = Verdict.objects.filter(pk=verdict.pk, reviewer=verdict.reviewer_id)
    if not own.update(decided=timezone.now(), **values):
        raise InputError("This item has been passed to someone else.")
    review = verdict.item.review
    action = (
        f"{'judged again' if verdict.decided else 'judged'} item {verdict.item_id} of “{review}”"
    )
    log(review.run.dataset.project_id, verdict.reviewer, action)
