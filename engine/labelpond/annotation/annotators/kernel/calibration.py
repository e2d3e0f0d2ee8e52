"""Kernel PDA's three opinions, weighed into one probability."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from labelpond.annotation.annotators.logistic import Cells, Terms, weighed

# Where a fit with few labels stays: about what cross-validation finds on large sets.
USUAL = np.array([0.5, 2.0, 6.0, 0.3, 0.5, 0.4, -1.5])
PRIOR_PRECISION = 0.5
CONCEPT_PRIOR_PRECISION = np.array([25, 6])
EVIDENCE_TERMS = 5


@dataclass(frozen=True)
class Opinions:
    """Photos by concepts."""

    regression: np.ndarray  # about 0 to 1
    votes: np.ndarray  # shares
    names: np.ndarray  # what the concept's name adds to the log odds

    def calibrate(self, truth: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """The coefficients for `probabilities`, terms by concepts. Opinions must be out of sample.

        One fit serves all concepts, and then each that has the photos for it departs from that.
        """
        terms = self._terms(odds)
        cells = Cells.sample(terms, truth, self.votes + np.abs(self.regression))
        shared = cells.fit(USUAL, PRIOR_PRECISION, rising=EVIDENCE_TERMS)
        slopes, shifts = _departures(weighed(terms, shared), truth)
        coefficients = np.outer(shared, slopes)
        coefficients[-1] += shifts
        return coefficients

    def probabilities(self, coefficients: np.ndarray, odds: np.ndarray) -> np.ndarray:
        return expit(weighed(self._terms(odds), coefficients))

    def _terms(self, odds: np.ndarray) -> Terms:
        """The penalty shrinks rare concepts' values most, so those get a slope of their own."""
        level = 1 + _soft_root(self.regression) - _soft_root(1 - self.regression)
        rarity = np.clip(-odds / 8, 0, 1)
        vote_odds = np.log((self.votes + 1e-4) / (1 + 1e-4 - self.votes))
        return [
            self.regression,
            level * (1 - rarity),
            level * rarity,
            vote_odds,
            self.names,
            odds,
            1,
        ]


def _departures(odds: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each concept's own slope and shift of the log odds."""
    unchanged, fitted = np.array([1, 0]), []
    for column, present in zip(odds.T, truth.T, strict=True):
        cells = Cells(
            np.column_stack([column, np.ones(len(column))]), present, np.ones(len(column))
        )
        fitted.append(cells.fit(unchanged, CONCEPT_PRIOR_PRECISION, rising=1))
    return np.transpose(fitted)


def _soft_root(values: np.ndarray) -> np.ndarray:
    """The square root, but still rising below 0. It stretches the ends much as log odds do."""
    return np.sqrt((values + np.sqrt(values**2 + 1e-3)) / 2)
