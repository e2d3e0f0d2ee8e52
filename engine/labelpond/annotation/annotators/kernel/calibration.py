"""Kernel PDA's regression, votes and name matches, combined into one probability."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from labelpond.annotation.annotators.logistic import CellSample, Terms, linear_predictor
from labelpond.annotation.metrics.answer_key import AnswerKey

# Where a fit with few labels stays: about what cross-validation finds on large sets.
USUAL = np.array([0.5, 2.0, 6.0, 0.3, 0.5, 0.4, -1.5])
PRIOR_PRECISION = 0.5
CONCEPT_PRIOR_PRECISION = np.array([25, 6])
EVIDENCE_TERMS = 5
# In a concept's estimated completeness, that of all concepts counts for this many photos.
POOLED_PHOTOS = 8
LEAST_COMPLETENESS = 0.05
SUREST_PART = 4  # of as many photos as have the label, the surest one in this many are counted


@dataclass(frozen=True)
class Predictors:
    """Photos by concepts."""

    regression: np.ndarray  # about 0 to 1
    votes: np.ndarray  # shares
    names: np.ndarray  # what the concept's name adds to the log odds
    odds: np.ndarray  # each concept's log odds in the training set

    def __getitem__(self, rows: np.ndarray) -> "Predictors":
        return Predictors(self.regression[rows], self.votes[rows], self.names[rows], self.odds)

    def completeness(self, key: AnswerKey, absent_shares: np.ndarray) -> np.ndarray:
        """Estimate for each concept the share of its photos that were labelled with it.

        The photos that score highest nearly all have the concept, so the share of them that have
        the label tells (Elkan and Noto, 2008). It is 1 where every other photo has a NO.
        """
        if not absent_shares.any():
            return np.ones(len(absent_shares), np.float32)
        surest = np.maximum(key.tags.sum(axis=0) // SUREST_PART, 1)
        ranked = np.argsort(-key.unknown_last(self.regression + self.votes), axis=0)[: surest.max()]
        hits = np.take_along_axis(key.tags, ranked, axis=0).cumsum(axis=0)
        labelled = hits[surest - 1, np.arange(len(surest))]
        pooled = (labelled @ absent_shares + 1) / (surest @ absent_shares + 2)
        shares = (labelled + POOLED_PHOTOS * pooled) / (surest + POOLED_PHOTOS)
        return np.maximum(shares, 1 - absent_shares).clip(LEAST_COMPLETENESS, 1).astype(np.float32)

    def completed(self, completeness: np.ndarray) -> "Predictors":
        """Scale the predictors up to what complete labels would have made them."""
        if (completeness == 1).all():
            return self
        odds = logit(np.minimum(expit(self.odds) / completeness, 0.99)).clip(self.odds)
        votes = np.minimum(self.votes / completeness, 1)
        return Predictors(self.regression / completeness, votes, self.names, odds)

    def calibrate(self, key: AnswerKey, completeness: np.ndarray) -> np.ndarray:
        """Return the coefficients for `probabilities`, terms by concepts.

        They must be out of sample. One fit serves all concepts, and then each that has the
        photos for it departs from that.
        """
        terms = self._terms()
        cells = CellSample.sample(terms, key, self.votes + np.abs(self.regression), completeness)
        shared = cells.fit(USUAL, PRIOR_PRECISION, rising=EVIDENCE_TERMS)
        slopes, shifts = _departures(linear_predictor(terms, shared), key, completeness)
        coefficients = np.outer(shared, slopes)
        coefficients[-1] += shifts
        return coefficients

    def probabilities(self, coefficients: np.ndarray) -> np.ndarray:
        return expit(linear_predictor(self._terms(), coefficients))

    def _terms(self) -> Terms:
        """Return the terms that calibration weighs.

        The penalty shrinks rare concepts' values most, so those get a slope of their own.
        """
        level = 1 + _soft_root(self.regression) - _soft_root(1 - self.regression)
        rarity = np.clip(-self.odds / 8, 0, 1)
        vote_odds = np.log((self.votes + 1e-4) / (1 + 1e-4 - self.votes))
        return [
            self.regression,
            level * (1 - rarity),
            level * rarity,
            vote_odds,
            self.names,
            self.odds,
            1,
        ]


def _departures(odds: np.ndarray, key: AnswerKey, completeness: np.ndarray) -> np.ndarray:
    """Return each concept's own slope and shift of the log odds."""
    unchanged, fitted = np.array([1, 0]), []
    for column, share in enumerate(completeness):
        asked = ~key.unknown[:, column]
        ones = np.ones(np.count_nonzero(asked))
        inputs = np.column_stack([odds[asked, column], ones])
        cells = CellSample(inputs, key.tags[asked, column], ones, share)
        fitted.append(cells.fit(unchanged, CONCEPT_PRIOR_PRECISION, rising=1))
    return np.transpose(fitted)


def _soft_root(values: np.ndarray) -> np.ndarray:
    """Return the square root, but still rising below 0.

    It stretches the ends much as log odds do.
    """
    return np.sqrt((values + np.sqrt(values**2 + 1e-3)) / 2)
