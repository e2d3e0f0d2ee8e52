"""Logistic regression on all pairs of a photo and a concept, which turns scores into chances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from labelpond.annotation.metrics.answer_key import AnswerKey

MOST_STEPS = 50
CELLS_KEPT = 50_000  # of the positives, and as many negatives

# The inputs. Each broadcasts to photos by concepts.
Terms = Sequence[np.ndarray | float]


@dataclass(frozen=True)
class CellSample:
    """A sample of the pairs, with weights by which it stands for them all."""

    inputs: np.ndarray  # cells by terms
    truth: np.ndarray
    weights: np.ndarray
    # The chance that a concept which is there was labelled so. Below 1, a False may be wrong.
    completeness: np.ndarray | float = 1.0

    @classmethod
    def sample(
        cls,
        terms: Terms,
        key: AnswerKey,
        salience: np.ndarray,
        completeness: np.ndarray | float = 1.0,
    ) -> "CellSample":
        """Draw a weighted sample of the pairs.

        Nearly all pairs are plain negatives, of low `salience`, and those are thinned most.
        """
        truth = key.tags
        rates = CELLS_KEPT / 2 * (salience / (salience.sum() or 1) + 1 / truth.size)
        rates[truth], rates[key.unknown] = CELLS_KEPT / max(truth.sum(), 1), 0
        kept = np.nonzero(np.random.default_rng(0).random(truth.shape, np.float32) < rates)
        inputs = np.array([np.broadcast_to(term, truth.shape)[kept] for term in terms], np.float64)
        weights = 1 / np.minimum(rates[kept], 1, dtype=np.float64)
        return cls(inputs.T, truth[kept], weights, np.broadcast_to(completeness, truth.shape)[kept])

    def fit(
        self, start: np.ndarray, prior_precision: np.ndarray | float, rising: int = 0
    ) -> np.ndarray:
        """Fit the coefficients. A Gaussian prior at `start` settles what the cells cannot.

        The first `rising` coefficients stay positive, so that no ranking is turned upside down.
        """
        start, precision = start.astype(float), np.full(len(start), prior_precision, float)
        coefficients = self._newton(start, precision)
        for _ in range(rising):
            if coefficients[lowest := coefficients[:rising].argmin()] < 0:
                start[lowest], precision[lowest] = 0.01, 1e9
                coefficients = self._newton(start, precision)
        return coefficients

    def _newton(self, start: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """Minimise the penalised log loss by Newton's method.

        A label has the chance `completeness` times the logistic function of the odds.
        """
        with np.errstate(divide="ignore"):
            log_lost = np.log1p(-np.asarray(self.completeness, np.float64))

        def loss(coefficients: np.ndarray) -> float:
            odds = self.inputs @ coefficients
            explained = np.where(self.truth, odds, np.logaddexp(0, odds + log_lost))
            misfit = self.weights @ (np.logaddexp(0, odds) - explained)
            return misfit + precision @ (coefficients - start) ** 2 / 2

        coefficients, lowest = start.copy(), loss(start)
        for _ in range(MOST_STEPS):
            odds = self.inputs @ coefficients
            chances, if_unlabelled = expit(odds), expit(odds + log_lost)
            expected = np.where(self.truth, 1, if_unlabelled)
            gradient = (self.weights * (chances - expected)) @ self.inputs
            gradient += precision * (coefficients - start)
            information = self.completeness * chances * (1 - chances) * (1 - if_unlabelled)
            hessian = (self.inputs.T * (self.weights * information)) @ self.inputs
            step = np.linalg.solve(hessian + np.diag(precision), gradient)
            if step @ gradient < 1e-3:
                break
            while (reached := loss(coefficients - step)) > lowest:
                step /= 2
            coefficients, lowest = coefficients - step, reached
        return coefficients


def linear_predictor(terms: Terms, coefficients: np.ndarray) -> np.ndarray:
    """Return the log odds, in float32. A term's coefficient may differ between the concepts."""
    pairs = zip(coefficients.astype(np.float32), terms, strict=True)
    return np.asarray(sum(weight * term for weight, term in pairs), np.float32)


def base_odds(key: AnswerKey) -> np.ndarray:
    """Return each concept's log odds, kept finite for one that is on every photo or none."""
    return logit((key.tags.sum(axis=0) + 0.5) / (key.counts + 1)).astype(np.float32)


def as_probabilities(scores: np.ndarray, key: AnswerKey) -> np.ndarray:
    """Turn any annotator's out-of-sample scores into the chance that the concept is there."""
    scaled = np.maximum(scores, 0) / (np.abs(scores).max() or 1)
    terms = [scaled, np.sqrt(scaled), base_odds(key), 1]
    cells = CellSample.sample(terms, key, scaled)
    return expit(linear_predictor(terms, cells.fit(np.array([0, 0, 1, 0]), prior_precision=0.1)))
