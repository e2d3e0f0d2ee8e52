"""The M-step for generalized Gaussians.

The mean and the shape have no closed form, and matching moments can lower the likelihood. So they
take a Newton-like step that is halved until it improves the class's expected log-likelihood, with
the deviation at its exact optimum.
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from labelpond.segmentation.mixture.density import (
    DEVIATION,
    LEAST_PRIOR,
    MEAN,
    PRIOR,
    SHAPE,
    Expectation,
    Family,
    scale_per_deviation,
)

HALVINGS = 6
SHAPE_PROBE = 0.01


def maximize(expected: Expectation, x: np.ndarray, family: Family) -> np.ndarray:
    """Take the M-step, and return a new mixture that is at least as likely."""
    mixture = expected.mixture.copy()
    _update(mixture, expected.responsibilities, np.empty(len(x)), x, family.limits, family.tied)
    return mixture


@njit(cache=True, nogil=True)
def _update(
    mixture: np.ndarray,
    responsibilities: np.ndarray,
    weights: np.ndarray,
    x: np.ndarray,
    limits: np.ndarray,
    tied: bool,
) -> None:
    variance = 0.0
    for k in range(len(responsibilities)):
        mass = squares = 0.0
        for i in range(len(x)):
            mass += responsibilities[k, i]
        mixture[PRIOR, k] = max(mass, 1e-300)
        if mass > LEAST_PRIOR:  # a class that has all but vanished stays as it is
            for i in range(len(x)):
                weights[i] = responsibilities[k, i] / mass
            mixture[MEAN, k], mixture[DEVIATION, k], mixture[SHAPE, k] = _improved(
                x, weights, mixture[MEAN, k], mixture[SHAPE, k], limits
            )
        for i in range(len(x)):
            squares += responsibilities[k, i] * (x[i] - mixture[MEAN, k]) ** 2
        variance += squares
    if tied:
        for k in range(len(responsibilities)):
            mixture[DEVIATION, k] = max(math.sqrt(variance), limits[DEVIATION, 0])


@register_jitable
def _improved(
    x: np.ndarray, weights: np.ndarray, mean: float, shape: float, limits: np.ndarray
) -> tuple[float, float, float]:
    """Return a mean, deviation and shape that fit the weighted bins at least as well as before."""
    moment, derivative, second_derivative, mean_step = _moments(x, weights, mean, shape)
    here, deviation = _profile(moment, shape, limits)
    shape_step = _shape_step(moment, derivative, second_derivative, shape, limits)
    for halving in range(HALVINGS):
        new_mean, new_shape = mean + mean_step / 2**halving, shape + shape_step / 2**halving
        moment = _moments(x, weights, new_mean, new_shape)[0]
        fit, new_deviation = _profile(moment, new_shape, limits)
        if fit >= here:
            return new_mean, new_deviation, new_shape
    return mean, deviation, shape


@register_jitable
def _moments(
    x: np.ndarray, weights: np.ndarray, mean: float, shape: float
) -> tuple[float, float, float, float]:
    """Return the mean of |x - mean| ** shape, its two derivatives by shape, and the mean's step.

    That step is reweighted least squares, damped to Newton's for shapes above 2.
    """
    moment = derivative = second_derivative = gradient = hessian = 0.0
    for i in range(len(x)):
        if weights[i] < 1e-20:
            continue
        distance = max(abs(x[i] - mean), 1e-15)
        log = math.log(distance)
        term = weights[i] * math.exp(shape * log)
        moment += term
        derivative += term * log
        second_derivative += term * log**2
        weight = term / (distance * max(distance, 0.1 / len(x)))
        gradient, hessian = gradient + weight * (x[i] - mean), hessian + weight
    return moment, derivative, second_derivative, gradient / (hessian * max(shape - 1, 1.0))


@register_jitable
def _profile(moment: float, shape: float, limits: np.ndarray) -> tuple[float, float]:
    """Return the expected log-likelihood at the best allowed deviation, and that deviation."""
    ratio = scale_per_deviation(shape)
    deviation = (shape * moment) ** (1 / shape) / ratio
    deviation = min(max(deviation, limits[DEVIATION, 0]), limits[DEVIATION, 1])
    scale = deviation * ratio
    return math.log(shape / (2 * scale)) - math.lgamma(1 / shape) - moment / scale**shape, deviation


@register_jitable
def _shape_step(
    moment: float, derivative: float, second_derivative: float, shape: float, limits: np.ndarray
) -> float:
    """Return Newton's step by finite differences, or 1 uphill where that would be longer."""
    # The derivatives of the moment's log.
    rate = derivative / moment
    spread = second_derivative / moment - rate**2
    drift, swell = math.exp(SHAPE_PROBE * rate), math.exp(SHAPE_PROBE**2 * spread / 2)
    below = _profile(moment * swell / drift, shape - SHAPE_PROBE, limits)[0]
    here = _profile(moment, shape, limits)[0]
    above = _profile(moment * swell * drift, shape + SHAPE_PROBE, limits)[0]
    rise, curve = (above - below) / (2 * SHAPE_PROBE), (2 * here - above - below) / SHAPE_PROBE**2
    change = rise / max(curve, abs(rise), 1e-12)
    return min(max(shape + change, limits[SHAPE, 0]), limits[SHAPE, 1]) - shape
