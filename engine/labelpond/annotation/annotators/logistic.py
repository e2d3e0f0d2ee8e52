"""Logistic regression with a few inputs and very many rows, which turns scores into chances."""

import numpy as np
from scipy.special import expit, logit

MOST_STEPS = 50
NEGATIVES_KEPT = 100_000


def fit_logistic(
    inputs: np.ndarray, truth: np.ndarray, weights: np.ndarray, start: np.ndarray, firmness: float
) -> np.ndarray:
    """Newton's method. A Gaussian prior at `start` decides what the rows are too few to."""

    def loss(coefficients: np.ndarray) -> float:
        odds, moved = inputs @ coefficients, coefficients - start
        return weights @ (np.logaddexp(0, odds) - truth * odds) + firmness / 2 * moved @ moved

    coefficients, lowest = start, loss(start)
    for _ in range(MOST_STEPS):
        chances = expit(inputs @ coefficients)
        slope = (weights * (chances - truth)) @ inputs + firmness * (coefficients - start)
        bend = (inputs.T * (weights * chances * (1 - chances))) @ inputs
        step = np.linalg.solve(bend + firmness * np.eye(len(start)), slope)
        if step @ slope < 1e-4:
            break
        while (reached := loss(coefficients - step)) > lowest:
            step /= 2
        coefficients, lowest = coefficients - step, reached
    return coefficients


def telling_cells(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat positions of a sample of the cells, and weights with which it stands for them all.

    Nearly all cells are negatives with low scores, and those are thinned most.
    """
    size = np.abs(scores).ravel()
    rates = NEGATIVES_KEPT / 2 * (size / (size.sum() or 1) + 1 / size.size)
    rates[truth.ravel()] = NEGATIVES_KEPT / max(truth.sum(), 1)
    cells = np.flatnonzero(np.random.default_rng(0).random(size.size, np.float32) < rates)
    return cells, 1 / np.minimum(rates[cells], 1, dtype=np.float64)


def base_odds(truth: np.ndarray) -> np.ndarray:
    """Each concept's log odds, kept finite for one that is on every photo or none."""
    return logit((truth.sum(axis=0) + 0.5) / (len(truth) + 1))


def as_probabilities(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Any annotator's out-of-sample scores, as the chance that the concept is there."""
    scaled = np.maximum(scores, 0) / (np.abs(scores).max() or 1)
    terms = [scaled, np.sqrt(scaled), base_odds(truth).astype(np.float32), np.float32(1)]
    cells, weights = telling_cells(scaled, truth)
    inputs = np.column_stack([np.broadcast_to(term, truth.shape).flat[cells] for term in terms])
    fitted = fit_logistic(inputs, truth.flat[cells], weights, np.array([0, 0, 1.0, 0]), 0.1)
    return expit(sum(float(weight) * term for weight, term in zip(fitted, terms, strict=True)))
