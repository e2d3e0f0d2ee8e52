"""Expectation-maximization whose likelihood never falls.

The M-step has no closed form for the mean and the shape, and matching moments can lower the
likelihood. So each takes a Newton-like step that is halved until it improves the class's expected
log-likelihood, with the deviation at its exact optimum: a generalized EM.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.parameters import Parameters
from labelpond.progress import Progress, unreported
from labelpond.segmentation.mixture.density import (
    DEVIATION,
    LEAST_PRIOR,
    MEAN,
    PRIOR,
    SHAPE,
    bounds,
    log_joint,
    log_likelihood,
    log_total,
    scale_per_deviation,
)
from labelpond.segmentation.mixture.histogram import Histogram

HALVINGS = 6
SHAPE_PROBE = 0.01


@dataclass(frozen=True)
class Ascent:
    mixture: np.ndarray
    trace: list[float]  # the log-likelihood at the start and after each iteration
    converged: bool


class Em(Parameters):
    iterations: int = Field(500, ge=1, le=10_000, description="The most iterations to run.")
    tolerance: float = Field(
        1e-6, ge=1e-12, le=0.01, description="Stop at a gain below this, in nats a voxel."
    )

    def climb(
        self, histogram: Histogram, mixture: np.ndarray, progress: Progress = unreported
    ) -> Ascent:
        x, shares, limits = histogram.positions, histogram.shares, bounds(len(histogram.shares))
        trace = [log_likelihood(mixture, x, shares)]
        for iteration in range(self.iterations):
            mixture = _iterate(mixture, x, shares, limits)
            trace.append(log_likelihood(mixture, x, shares))
            if trace[-1] - trace[-2] < self.tolerance:
                return Ascent(mixture, trace, converged=True)
            progress(iteration / self.iterations)
        return Ascent(mixture, trace, converged=False)


def _iterate(
    mixture: np.ndarray, x: np.ndarray, shares: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    joint = log_joint(mixture, x)
    claims = shares * np.exp(joint - log_total(joint))
    masses = claims.sum(axis=1)
    updated = mixture.copy()
    # A class that has all but vanished stays as it is; the others share the remaining prior.
    alive = masses > LEAST_PRIOR
    updated[PRIOR, alive] = masses[alive] * mixture[PRIOR, alive].sum() / masses[alive].sum()
    for k in np.flatnonzero(alive):
        weights = claims[k] / masses[k]
        updated[MEAN:, k] = _maximize(x, weights, mixture[MEAN, k], mixture[SHAPE, k], limits)
    return updated


@njit(cache=True, nogil=True)
def _maximize(
    x: np.ndarray, weights: np.ndarray, mean: float, shape: float, limits: np.ndarray
) -> tuple[float, float, float]:
    """A mean, deviation and shape that fit the weighted bins at least as well as before."""
    best, deviation = _profile(x, weights, mean, shape, limits)
    for row in (MEAN, SHAPE):
        mean_step = _mean_step(x, weights, mean, shape) if row == MEAN else 0.0
        shape_step = _shape_step(x, weights, mean, shape, limits, best) if row == SHAPE else 0.0
        for halving in range(HALVINGS):
            new_mean, new_shape = mean + mean_step / 2**halving, shape + shape_step / 2**halving
            fit, new_deviation = _profile(x, weights, new_mean, new_shape, limits)
            if fit >= best:
                best, mean, deviation, shape = fit, new_mean, new_deviation, new_shape
                break
    return mean, deviation, shape


@njit(cache=True, nogil=True)
def _profile(
    x: np.ndarray, weights: np.ndarray, mean: float, shape: float, limits: np.ndarray
) -> tuple[float, float]:
    """The expected log-likelihood at the best allowed deviation, and that deviation."""
    moment = 0.0
    for i in range(len(x)):
        moment += weights[i] * abs(x[i] - mean) ** shape
    deviation = (shape * moment) ** (1 / shape) / scale_per_deviation(shape)
    deviation = min(max(deviation, limits[DEVIATION, 0]), limits[DEVIATION, 1])
    scale = deviation * scale_per_deviation(shape)
    return math.log(shape / (2 * scale)) - math.lgamma(1 / shape) - moment / scale**shape, deviation


@njit(cache=True, nogil=True)
def _mean_step(x: np.ndarray, weights: np.ndarray, mean: float, shape: float) -> float:
    """Reweighted least squares, damped to Newton's step for shapes above 2."""
    pull = stiffness = 0.0
    for i in range(len(x)):
        weight = weights[i] * max(abs(x[i] - mean), 0.01 / len(x)) ** (shape - 2)
        pull += weight * (x[i] - mean)
        stiffness += weight
    return pull / (stiffness * max(shape - 1, 1.0))


@njit(cache=True, nogil=True)
def _shape_step(
    x: np.ndarray, weights: np.ndarray, mean: float, shape: float, limits: np.ndarray, here: float
) -> float:
    """Newton's step by finite differences, or 1 uphill where that would be longer."""
    below = _profile(x, weights, mean, shape - SHAPE_PROBE, limits)[0]
    above = _profile(x, weights, mean, shape + SHAPE_PROBE, limits)[0]
    slope, bend = (above - below) / (2 * SHAPE_PROBE), (2 * here - above - below) / SHAPE_PROBE**2
    step = slope / max(bend, abs(slope), 1e-12)
    return min(max(shape + step, limits[SHAPE, 0]), limits[SHAPE, 1]) - shape
