"""Metrics of yes-or-no tags."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tally:
    """Numbers of photos, one per concept."""

    hits: np.ndarray
    given: np.ndarray
    support: np.ndarray

    @classmethod
    def of(cls, decided: np.ndarray, truth: np.ndarray) -> "Tally":
        return cls((decided & truth).sum(axis=0), decided.sum(axis=0), truth.sum(axis=0))

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.hits, self.given)

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.hits, self.support)

    @property
    def f(self) -> np.ndarray:
        return f_measure(self.hits, self.given, self.support)

    @property
    def micro_f(self) -> float:
        return float(f_measure(self.hits.sum(), self.given.sum(), self.support.sum()))


def ratio(part: np.ndarray, whole: np.ndarray | int) -> np.ndarray:
    """Divide, giving NaN, which stands for "not applicable", for 0 of 0."""
    with np.errstate(invalid="ignore"):
        return part / whole


def f_measure(hits: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Return each concept's F from its counts, or NaN where no photo has the concept."""
    return np.where(support > 0, ratio(2 * hits, given + support), np.nan)


def top_tags(scores: np.ndarray, count: int) -> np.ndarray:
    """Mark each photo's `count` highest scores as True. Of tied concepts the earlier wins."""
    if scores.shape[1] <= count:
        return np.ones(scores.shape, bool)
    lowest = np.partition(scores, -count, axis=1)[:, [-count]]
    above, tied = scores > lowest, scores == lowest
    places_left = count - above.sum(axis=1, keepdims=True)
    return above | tied & (tied.cumsum(axis=1, dtype=np.int32) <= places_left)
