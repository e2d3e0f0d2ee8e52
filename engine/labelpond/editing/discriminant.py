"""Telling two sets of voxels apart by their intensities, in a millisecond or two."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

SAMPLES_PER_GROUP = 400
NEWTON_STEPS = 5
RIDGE = 2e-3
SUREST = 3.0  # log-odds; intensities alone never decide a voxel


def quadratic(intensities: np.ndarray) -> np.ndarray:
    """From (voxels, contrasts) to a constant, the contrasts, and their damped products."""
    first, second = np.triu_indices(intensities.shape[1])
    values = intensities.astype(np.float32)
    ones = np.ones((len(values), 1), np.float32)
    return np.hstack([ones, values, values[:, first] * values[:, second] / 4])


def log_odds(
    features: np.ndarray, positives: Sequence[np.ndarray], negatives: Sequence[np.ndarray]
) -> np.ndarray:
    """Fit a logistic regression, and give each row of `features` its log-odds, within `SUREST`.

    Each group is a weight for every row. The two sides count equally, and so do the groups of one
    side. If either side has no weight at all, every answer is 0.
    """
    sides = [[group for group in side if group.any()] for side in (negatives, positives)]
    if not all(sides):
        return np.zeros(len(features), np.float32)
    groups = [(group, label, len(side)) for label, side in enumerate(sides) for group in side]
    x = np.concatenate([features[_sample(group)] for group, _, _ in groups]).astype(float)
    y = np.repeat([label for _, label, _ in groups], SAMPLES_PER_GROUP)
    weights = np.repeat([0.5 / n / SAMPLES_PER_GROUP for _, _, n in groups], SAMPLES_PER_GROUP)
    penalty = np.diag([RIDGE / 20, *[RIDGE] * (x.shape[1] - 1)])
    coefficients = np.zeros(x.shape[1])
    for _ in range(NEWTON_STEPS):
        p = expit(x @ coefficients)
        gradient = x.T @ (weights * (y - p)) - penalty @ coefficients
        coefficients += np.linalg.solve((x.T * (weights * p * (1 - p))) @ x + penalty, gradient)
    return (features @ coefficients.astype(np.float32)).clip(-SUREST, SUREST)


def _sample(weights: np.ndarray) -> np.ndarray:
    """Rows in proportion to their weights. The sample is systematic, so it needs no seed."""
    totals = np.cumsum(weights, dtype=float)
    shares = (np.arange(SAMPLES_PER_GROUP) + 0.5) / SAMPLES_PER_GROUP
    return np.searchsorted(totals, shares * totals[-1])
