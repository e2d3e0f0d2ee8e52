"""Metrics of yes-or-no tags."""

from dataclasses import dataclass

import numpy as np

ROWS_SORTED_AT_ONCE = 4096


@dataclass(frozen=True)
class Tally:
    """Numbers of photos, one a concept."""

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
    """NaN, which is "not applicable", for 0 of 0."""
    with np.errstate(invalid="ignore"):
        return part / whole


def f_measure(hits: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    """NaN where no photo has the concept."""
    return np.where(support > 0, ratio(2 * hits, given + support), np.nan)


def top_tags(scores: np.ndarray, count: int) -> np.ndarray:
    """Each photo's `count` highest scores as True. Of tied concepts the earlier wins."""
    chosen = np.zeros(scores.shape, bool)
    for start in range(0, len(scores), ROWS_SORTED_AT_ONCE):
        rows = slice(start, start + ROWS_SORTED_AT_ONCE)
        best = np.argsort(-scores[rows], axis=1, kind="stable")[:, :count]
        np.put_along_axis(chosen[rows], best, True, axis=1)
    return chosen
