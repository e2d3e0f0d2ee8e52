"""The generalized Gaussian and its mixtures.

A mixture is an array of 4 rows (prior, mean, deviation, shape) and one column a class, on a
histogram's scale of 0 to 1. A class has the density

    shape / (2 a Gamma(1 / shape)) * exp(-(|x - mean| / a) ** shape),

where a = deviation * sqrt(Gamma(1 / shape) / Gamma(3 / shape)).
"""

import math

import numpy as np
from numba import njit

PRIOR, MEAN, DEVIATION, SHAPE = range(4)
LEAST_PRIOR = 1e-6
SHAPES = (1.0, 6.0)  # below 1 the likelihood has a cusp at every bin; at 6 a class is nearly a box


def bounds(bins: int) -> np.ndarray:
    """The least and the greatest value of each row. No class may collapse inside one bin."""
    return np.array([(LEAST_PRIOR, 1), (0, 1), (0.5 / bins, 0.5), SHAPES])


@njit(cache=True, nogil=True)
def scale_per_deviation(shape: float) -> float:
    return math.exp((math.lgamma(1 / shape) - math.lgamma(3 / shape)) / 2)


@njit(cache=True, nogil=True)
def log_density(x: np.ndarray, mean: float, deviation: float, shape: float) -> np.ndarray:
    scale = deviation * scale_per_deviation(shape)
    peak = math.log(shape / (2 * scale)) - math.lgamma(1 / shape)
    return peak - (np.abs(x - mean) / scale) ** shape


@njit(cache=True, nogil=True)
def log_joint(mixture: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The log of prior times density, classes by positions."""
    joint = np.empty((mixture.shape[1], len(x)))
    for k in range(len(joint)):
        density = log_density(x, mixture[MEAN, k], mixture[DEVIATION, k], mixture[SHAPE, k])
        for i in range(len(x)):
            joint[k, i] = math.log(mixture[PRIOR, k]) + density[i]
    return joint


@njit(cache=True, nogil=True)
def log_total(joint: np.ndarray) -> np.ndarray:
    """The mixture's log density, summed over classes without underflow."""
    total = joint[0].copy()
    for k in range(1, len(joint)):
        for i in range(len(total)):
            total[i] = np.logaddexp(total[i], joint[k, i])
    return total


@njit(cache=True, nogil=True)
def log_likelihood(mixture: np.ndarray, x: np.ndarray, shares: np.ndarray) -> float:
    """In nats a voxel."""
    return (shares * log_total(log_joint(mixture, x))).sum()
