"""What a review's verdicts add up to."""

from collections import defaultdict
from collections.abc import Hashable
from statistics import fmean

from labelpond.agreement import Agreement, Estimate, agreement, estimate_share
from labelpond_web.reviews.models import Decision, Item, Order, Review, Verdict


class ReviewResults:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.assigned: dict[Item, list[Verdict]] = defaultdict(list)
        # Fetched apart, since a join would build each item once for every reviewer.
        verdicts, items = list(review.verdicts.select_related("edit")), review.items.in_bulk()
        for verdict in verdicts:
            self.assigned[items[verdict.item_id]].append(verdict)
        self.decided = {
            item: decided
            for item, verdicts in self.assigned.items()
            if (decided := [verdict for verdict in verdicts if verdict.decided])
        }

    def agreement(self) -> Agreement | None:
        shared = (item for item, verdicts in self.decided.items() if len(verdicts) > 1)
        return agreement(answers for item in shared for answers in self._answers(item))

    def is_disputed(self, item: Item) -> bool:
        said = {(_of_the_runs_mask(each), frozenset(each.tags)) for each in self.decided[item]}
        return len(said) > 1

    def _answers(self, item: Item) -> list[list[Hashable]]:
        """To each question: whether a case will do, or whether a photo has a tag that came up."""
        if item.result_id:
            return [[_of_the_runs_mask(verdict) for verdict in self.decided[item]]]
        chosen = [set(verdict.tags) for verdict in self.decided[item]]
        raised = set(item.proposed).union(item.presumed, *chosen)
        return [[tag in tags for tags in chosen] for tag in raised]

    def precision(self) -> Estimate | None:
        """The share of the run's tags, or masks, that are right. Only a random sample can say."""
        if self.review.order != Order.RANDOM:
            return None
        right = [
            fmean(_count_right(item, verdict) for verdict in verdicts)
            for item, verdicts in self.decided.items()
        ]
        judged = [1 if item.result_id else len(item.proposed) for item in self.decided]
        return estimate_share(right, judged)

    def settled(self) -> dict[Item, list[Verdict]]:
        """The items that all their reviewers have decided."""
        return {item: each for item, each in self.decided.items() if each == self.assigned[item]}


def _of_the_runs_mask(verdict: Verdict) -> str:
    """Accepting one's own edit says that the run's mask needed one."""
    is_mended = verdict.edit_id and verdict.decision == Decision.ACCEPT
    return Decision.NEEDS_EDIT.value if is_mended else verdict.decision


def _count_right(item: Item, verdict: Verdict) -> int:
    if item.result_id:
        return _of_the_runs_mask(verdict) == Decision.ACCEPT
    return len(set(item.proposed) & set(verdict.tags))
