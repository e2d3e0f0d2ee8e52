"""What reviewers' verdicts say: how far they agree, and how right a method really is."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Agreement:
    questions: int  # that two or more reviewers answered
    share: float  # of pairs of answers to one question that are the same
    kappa: float | None  # Fleiss's; None when every answer is the same


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float


def agreement(answers: Iterable[Sequence[Hashable]]) -> Agreement | None:
    """Measure the agreement in each question's answers, or return None if no question has two."""
    # Thousands of questions have only a few patterns of answers.
    patterns = Counter(tuple(each) for each in answers if len(each) > 1)
    if not (questions := patterns.total()):
        return None
    share = (
        sum(n * _share_of_equal_pairs(Counter(each)) for each, n in patterns.items()) / questions
    )
    overall = Counter(chain.from_iterable(patterns.elements()))
    chance = sum((count / overall.total()) ** 2 for count in overall.values())
    return Agreement(questions, share, (share - chance) / (1 - chance) if chance < 1 else None)


def _share_of_equal_pairs(tally: Counter[Hashable]) -> float:
    answers = tally.total()
    return sum(count * (count - 1) for count in tally.values()) / (answers * (answers - 1))


def estimate_share(right: Sequence[float], judged: Sequence[float]) -> Estimate | None:
    """Estimate the share that is right, with a 95% Wilson interval, from each item's counts.

    A photo's tags tend to be right or wrong together, so the interval uses the number of
    independent judgements that would vary as much, which lies between the photos and the tags.
    """
    hits, totals = np.asarray(right, float), np.asarray(judged, float)
    items, total = np.count_nonzero(totals), totals.sum()
    if not items:
        return None
    share = hits.sum() / total
    variance = ((hits - share * totals) ** 2).sum() / total**2 * items / max(items - 1, 1)
    size = np.clip(share * (1 - share) / variance, items, total) if variance > 0 else items
    z = special.ndtri(0.975)
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    reach = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    return Estimate(float(share), float(max(centre - reach, 0)), float(min(centre + reach, 1)))
