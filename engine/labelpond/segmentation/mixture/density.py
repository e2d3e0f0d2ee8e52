"""The generalized Gaussian and its mixtures.

A mixture is an array of 4 rows (prior, mean, deviation, shape) and one column a class, on a
histogram's scale of 0 to 1. A class has the density

    shape / (2 a Gamma(1 / shape)) * exp(-(|x - mean| / a) ** shape),

where a = deviation * sqrt(Gamma(1 / shape) / Gamma(3 / shape)).
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

PRIOR, MEAN, DEVIATION, SHAPE = range(4)
LEAST_PRIOR = 1e-6
SHAPES = (1.0, 6.0)  # below 1 the likelihood has a cusp at every bin; at 6 a class is nearly a box


class Family(NamedTuple):
    """The mixtures that a fit may choose from."""

    limits: np.ndarray  # the least and the greatest value of each row
    tied: bool  # the classes are Gaussians with one deviation


def family_of(bins: int, model: str = "generalized") -> Family:
    """Return the family of mixtures for a model, in which no class can collapse inside one bin."""
    shapes = SHAPES if model == "generalized" else (2, 2)
    return Family(np.array([(LEAST_PRIOR, 1), (0, 1), (0.5 / bins, 0.5), shapes]), model == "tied")


class Expectation(NamedTuple):
    """A mixture, and what the E-step makes of a histogram with it."""

    mixture: np.ndarray
    likelihood: float  # its log, in nats per voxel
    responsibilities: np.ndarray  # classes by bins, each times its bin's share


def expect(mixture: np.ndarray, x: np.ndarray, shares: np.ndarray) -> Expectation:
    """Take the E-step for a histogram's bins, which lie at `x` and hold these `shares`."""
    responsibilities = log_joint(mixture, x)
    return Expectation(mixture, _normalise_joint(responsibilities, shares), responsibilities)


def log_joint(mixture: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return the log of prior times density, classes by positions."""
    joint = np.empty((mixture.shape[1], len(x)))
    _fill_log_joint(joint, mixture, x)
    return joint


@register_jitable
def scale_per_deviation(shape: float) -> float:
    """Return a generalized Gaussian's scale parameter over its standard deviation."""
    return math.exp((math.lgamma(1 / shape) - math.lgamma(3 / shape)) / 2)


@njit(cache=True, nogil=True)
def _fill_log_joint(joint: np.ndarray, mixture: np.ndarray, x: np.ndarray) -> None:
    for k in range(len(joint)):
        log_prior, mean, shape = math.log(mixture[PRIOR, k]), mixture[MEAN, k], mixture[SHAPE, k]
        scale = mixture[DEVIATION, k] * scale_per_deviation(shape)
        peak = math.log(shape / (2 * scale)) - math.lgamma(1 / shape)
        for i in range(len(x)):
            joint[k, i] = log_prior + (peak - (abs(x[i] - mean) / scale) ** shape)


@njit(cache=True, nogil=True)
def _normalise_joint(responsibilities: np.ndarray, shares: np.ndarray) -> float:
    """Turn the log joint into responsibilities, in place, and return the log-likelihood."""
    likelihood = 0.0
    for i in range(len(shares)):
        top, total = -np.inf, 0.0
        for k in range(len(responsibilities)):
            top = max(top, responsibilities[k, i])
        for k in range(len(responsibilities)):
            responsibilities[k, i] = math.exp(max(responsibilities[k, i] - top, -100.0))
            total += responsibilities[k, i]
        for k in range(len(responsibilities)):
            responsibilities[k, i] *= shares[i] / total
        likelihood += shares[i] * (top + math.log(total))
    return likelihood


@njit(cache=True, nogil=True)
def confine(mixture: np.ndarray, family: Family) -> np.ndarray:
    """Move a mixture, in place, into the family and to priors that sum to 1."""
    limits, classes = family.limits, mixture.shape[1]
    total = variance = 0.0
    for k in range(classes):
        for row in range(len(mixture)):
            mixture[row, k] = min(max(mixture[row, k], limits[row, 0]), limits[row, 1])
        total += mixture[PRIOR, k]
    for k in range(classes):
        mixture[PRIOR, k] /= total
        variance += mixture[PRIOR, k] * mixture[DEVIATION, k] ** 2
    if family.tied:
        for k in range(classes):
            mixture[DEVIATION, k] = math.sqrt(variance)
    return mixture
