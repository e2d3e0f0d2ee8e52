"""Metrics of continuous scores. Tied scores count as one step, so photo order never matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from labelpond.annotation.metrics.decisions import ratio

RANKING_METRICS = ("ap", "ap_interpolated", "auc", "eer")


def precision_recall_curve(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one concept's precision and recall at each distinct score, from the highest down.

    Both are empty when no photo has the concept.
    """
    positives = scores[truth]
    thresholds = np.unique(scores)[::-1] if len(positives) else positives
    hits = _count_reaching(positives, thresholds)
    return hits / _count_reaching(scores, thresholds), hits / len(positives)


@dataclass(frozen=True)
class Ranking:
    """One concept's photos by score, seen from each photo that has it, from the highest down."""

    everything: np.ndarray  # all scores, rising
    positives: np.ndarray  # those of the photos with the concept, rising; at least one

    @classmethod
    def of(cls, scores: np.ndarray, truth: np.ndarray) -> "Ranking":
        return cls(np.sort(scores), np.sort(scores[truth]))

    @property
    def ap(self) -> float:
        hits, photos = self._reaching
        return float(np.mean(hits / photos))

    @property
    def ap_interpolated(self) -> float:
        """Average, over recalls of 0, 0.1 ... 1, the best precision at that recall or more."""
        hits, photos = self._reaching
        best = np.maximum.accumulate((hits / photos)[::-1])[::-1]
        return float(best[(10 * hits).searchsorted(np.arange(11) * len(hits))].mean())

    @property
    def auc(self) -> float:
        false_rates, true_rates = self._roc
        return float(np.trapezoid(true_rates, false_rates))

    @property
    def eer(self) -> float:
        """Return the rate at which the ROC curve, joined by lines, has equal misses and alarms."""
        false_rates, true_rates = self._roc
        return float(np.interp(1, false_rates + true_rates, false_rates))

    @cached_property
    def _reaching(self) -> tuple[np.ndarray, np.ndarray]:
        return self._counts(self.positives, "left")

    @cached_property
    def _roc(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the curve's corners: just above and at each positive's score.

        NaN with no negatives.
        """
        levels = self.positives[np.append(True, self.positives[1:] != self.positives[:-1])]
        corners = np.stack([self._counts(levels, "right"), self._counts(levels, "left")], axis=2)
        hits, photos = corners.reshape(2, -1)
        negatives = len(self.everything) - len(self.positives)
        false_alarms = np.concatenate([[0], photos - hits, [negatives]])
        return ratio(false_alarms, negatives), np.concatenate([[0], hits / hits[-1], [1]])

    def _counts(
        self, levels: np.ndarray, side: Literal["left", "right"]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Count positives and photos from ("left") or above each rising level, in reverse."""
        hits = len(self.positives) - self.positives.searchsorted(levels, side)
        photos = len(self.everything) - self.everything.searchsorted(levels, side)
        return hits[::-1], photos[::-1]


def ranking_metrics(
    scores: np.ndarray,
    truth: np.ndarray,
    keys: Sequence[str] = RANKING_METRICS,
    unknown: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """Give each metric of each column, without the `unknown` cells.

    A value is NaN with no positives, and for AUC and EER with no negatives.
    """
    table = {key: np.full(scores.shape[1], np.nan) for key in keys}
    for column in np.flatnonzero(truth.any(axis=0)):
        rows = slice(None) if unknown is None else ~unknown[:, column]
        ranking = Ranking.of(np.ascontiguousarray(scores[rows, column]), truth[rows, column])
        for key in keys:
            table[key][column] = getattr(ranking, key)
    return table


def average_precisions(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return each concept's AP, or NaN if no photo has it. Both arrays are photos by concepts."""
    return ranking_metrics(scores, truth, ["ap"])["ap"]


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """Return the mean AP over the concepts that some photo has."""
    return float(np.nanmean(average_precisions(scores, truth)))


def _count_reaching(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(scores) - np.sort(scores).searchsorted(thresholds)
