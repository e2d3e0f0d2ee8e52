"""Logistic regression on all pairs of a photo and a concept, which turns scores into chances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

MOST_STEPS = 50
CELLS_KEPT = 50_000  # of the positives, and as many negatives

# The inputs. Each broadcasts to photos by concepts.
Terms = Sequence[np.ndarray | float]


@dataclass(frozen=True)
class Cells:
    """A sample of the pairs, with weights by which it stands for them all."""

    inputs: np.ndarray  # cells by terms
    truth: np.ndarray
    weights: np.ndarray

    @classmethod
    def sample(cls, terms: Terms, truth: np.ndarray, salience: np.ndarray) -> "Cells":
        """Nearly all pairs are plain negatives, of low `salience`, and those are thinned most."""
        rates = CELLS_KEPT / 2 * (salience / (salience.sum() or 1) + 1 / truth.size)
        rates[truth] = CELLS_KEPT / max(truth.sum(), 1)
        kept = np.nonzero(np.random.default_rng(0).random(truth.shape, np.float32) < rates)
        inputs = np.array([np.broadcast_to(term, truth.shape)[kept] for term in terms], np.float64)
        return cls(inputs.T, truth[kept], 1 / np.minimum(rates[kept], 1, dtype=np.float64))

    def fit(
        self, start: np.ndarray, prior_precision: np.ndarray | float, rising: int = 0
    ) -> np.ndarray:
        """A Gaussian prior at `start` decides what the cells are too few to.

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
        def loss(coefficients: np.ndarray) -> float:
            odds = self.inputs @ coefficients
            misfit = self.weights @ (np.logaddexp(0, odds) - self.truth * odds)
            return misfit + precision @ (coefficients - start) ** 2 / 2

        coefficients, lowest = start.copy(), loss(start)
        for _ in range(MOST_STEPS):
            chances = expit(self.inputs @ coefficients)
            gradient = (self.weights * (chances - self.truth)) @ self.inputs
            gradient += precision * (coefficients - start)
            hessian = (self.inputs.T * (self.weights * chances * (1 - chances))) @ self.inputs
            step = np.linalg.solve(hessian + np.diag(precision), gradient)
            if step @ gradient < 1e-3:
                break
            while (reached := loss(coefficients - step)) > lowest:
                step /= 2
            coefficients, lowest = coefficients - step, reached
        return coefficients


def weighed(terms: Terms, coefficients: np.ndarray) -> np.ndarray:
    """The log odds, in float32. A term's coefficient may differ between the concepts."""
    pairs = zip(coefficients.astype(np.float32), terms, strict=True)
    return np.asarray(sum(weight * term for weight, term in pairs), np.float32)


def base_odds(truth: np.ndarray) -> np.ndarray:
    """Each concept's log odds, kept finite for one that is on every photo or none."""
    return logit((truth.sum(axis=0) + 0.5) / (len(truth) + 1)).astype(np.float32)


def as_probabilities(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Any annotator's out-of-sample scores, as the chance that the concept is there."""
    scaled = np.maximum(scores, 0) / (np.abs(scores).max() or 1)
    terms = [scaled, np.sqrt(scaled), base_odds(truth), 1]
    cells = Cells.sample(terms, truth, scaled)
    return expit(weighed(terms, cells.fit(np.array([0, 0, 1, 0]), prior_precision=0.1)))
