"""What a review's verdicts add up to."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from pydantic import BaseModel, ConfigDict

from labelpond.agreement import Agreement, Estimate, agreement, estimate_share
from labelpond_web.datasets.undoing import UndoneChanges
from labelpond_web.reviews.models import Decision, Item, Order, Review, Verdict


class VerdictTally(BaseModel):
    """A tally is what one item's verdicts say. Many items have the same, so it names no tag."""

    model_config = ConfigDict(frozen=True)

    is_settled: bool  # all its reviewers have decided
    is_disputed: bool
    has_correction: bool
    right: float  # of the run's tags, or its one mask
    judged: int
    answers: tuple[tuple[bool | str, ...], ...]  # to each question that several reviewers had

    @classmethod
    def of(cls, item: Item, verdicts: Sequence[Verdict]) -> "VerdictTally":
        decided = [verdict for verdict in verdicts if verdict.decided]
        return cls(
            is_settled=len(decided) == len(verdicts),
            is_disputed=is_disputed(decided) and not item.ruling_id,
            has_correction=_has_correction(item, agreed_verdicts(item, verdicts)),
            right=fmean(_count_right(item, verdict) for verdict in decided),
            judged=1 if item.result_id else len(item.proposed),
            answers=sorted(map(sorted, _answers(item, decided))) if len(decided) > 1 else (),
        )


class ReviewResults:
    """It reads the items' tallies in groups, so its cost does not grow with their number."""

    def __init__(self, review: Review) -> None:
        self.review = review
        _renew_tallies(review)
        groups = (
            review.items.exclude(tally="").order_by().values_list("tally", "applied", "is_applied")
        )
        undone = UndoneChanges(review.run.dataset)
        self._tallies: Counter[VerdictTally] = Counter()
        self.corrections = 0  # items whose agreed corrections are not in the dataset yet
        for text, change_id, is_applied, count in groups.annotate(count=Count("pk")):
            self._tallies[tally := VerdictTally.model_validate_json(text)] += count
            if tally.has_correction and (not is_applied or change_id in undone):
                self.corrections += count

    @property
    def settled(self) -> int:
        return sum(count for tally, count in self._tallies.items() if tally.is_settled)

    @property
    def disputed(self) -> int:
        return sum(count for tally, count in self._tallies.items() if tally.is_disputed)

    def agreement(self) -> Agreement | None:
        patterns: Counter[tuple[Hashable, ...]] = Counter()
        for tally, count in self._tallies.items():
            for answers in tally.answers:
                patterns[answers] += count
        return agreement(patterns.elements())

    def precision(self) -> Estimate | None:
        """Give the share of the run's tags, or masks, that are right. Only a random sample can."""
        if self.review.order != Order.RANDOM:
            return None
        counts = list(self._tallies.values())
        right = np.repeat([tally.right for tally in self._tallies], counts)
        judged = np.repeat([tally.judged for tally in self._tallies], counts)
        return estimate_share(right.tolist(), judged.tolist())


def is_disputed(decided: Sequence[Verdict]) -> bool:
    """Tell whether reviewers differ in their tags, their view of the run's mask or their edits."""
    said = {(_of_the_runs_mask(verdict), frozenset(verdict.tags)) for verdict in decided}
    return len(said) > 1 or len(accepted_edits(decided)) > 1


def accepted_edits(verdicts: Sequence[Verdict]) -> set[str]:
    return {each.edit.mask for each in verdicts if each.edit and each.decision == Decision.ACCEPT}


def agreed_verdicts(item: Item, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Give the verdicts that corrections come from: an editor's choice among them, or else all.

    There are none while a reviewer has yet to decide. Reviewers who differ about a labelled photo
    may still agree on some of its tags, but a mask or a first labelling needs them all.
    """
    if ruling := [verdict for verdict in verdicts if verdict.pk == item.ruling_id]:
        return ruling
    if not all(verdict.decided for verdict in verdicts):
        return []
    return [] if item.labelled is None and is_disputed(verdicts) else list(verdicts)


def with_verdicts(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.select_related("result__reference").prefetch_related("verdicts__edit")


def _renew_tallies(review: Review) -> None:
    """Work out the tallies that verdicts have cleared since the last reading."""
    decided = Verdict.objects.filter(item=OuterRef("pk"), decided__isnull=False)
    stale = review.items.filter(Exists(decided), tally="")
    if stale.exists():
        with transaction.atomic():
            items = list(with_verdicts(stale.select_for_update(of=["self"])))
            for item in items:
                item.tally = VerdictTally.of(item, list(item.verdicts.all())).model_dump_json()
            Item.objects.bulk_update(items, ["tally"], 500)


def _has_correction(item: Item, agreed: Sequence[Verdict]) -> bool:
    if not agreed:
        return False
    if item.result:
        is_accepted = all(verdict.decision == Decision.ACCEPT for verdict in agreed)
        is_first = is_accepted and item.result.mask and not item.result.reference.mask
        return bool(accepted_edits(agreed) or is_first)
    chosen, before = [set(verdict.tags) for verdict in agreed], set(item.labelled or ())
    is_changed = set.intersection(*chosen) - before or before - set.union(*chosen)
    is_first = item.labelled is None and all(each.denied != [] for each in agreed)
    # Judging an item again may take back what was applied.
    return bool(is_changed or is_first or item.applied_id)


def _answers(item: Item, decided: Sequence[Verdict]) -> list[list[bool | str]]:
    """A question is whether a case will do, or whether a photo has a tag that came up."""
    if item.result_id:
        return [[_of_the_runs_mask(verdict) for verdict in decided]]
    chosen = [set(verdict.tags) for verdict in decided]
    raised = set(item.proposed).union(item.presumed, *chosen)
    return [[tag in tags for tags in chosen] for tag in raised]


def _of_the_runs_mask(verdict: Verdict) -> str:
    """Accepting one's own edit says that the run's mask needed one."""
    is_mended = verdict.edit_id and verdict.decision == Decision.ACCEPT
    return Decision.NEEDS_EDIT.value if is_mended else verdict.decision


def _count_right(item: Item, verdict: Verdict) -> int:
    if item.result_id:
        return _of_the_runs_mask(verdict) == Decision.ACCEPT
    return len(set(item.proposed) & set(verdict.tags))
