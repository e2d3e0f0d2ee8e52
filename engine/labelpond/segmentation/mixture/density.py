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

PRIOR, MEAN, DEVIATION, SHAPE = range(4)
LEAST_PRIOR = 1e-6
SHAPES = (1.0, 6.0)  # below 1 the likelihood has a cusp at every bin; at 6 a class is nearly a box


class Family(NamedTuple):
    """The mixtures that a fit may choose from."""

    limits: np.ndarray  # the least and the greatest value of each row
    tied: bool  # the classes are Gaussians with one deviation


def family_of(bins: int, model: str = "generalized") -> Family:
    """No class may collapse inside one bin."""
    shapes = SHAPES if model == "generalized" else (2, 2)
    return Family(np.array([(LEAST_PRIOR, 1), (0, 1), (0.5 / bins, 0.5), shapes]), model == "tied")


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
def expect(mixture: np.ndarray, x: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-likelihood in nats a voxel, and the part of each bin's share that each class has."""
    claims, likelihood = log_joint(mixture, x), 0.0
    for i in range(len(x)):
        top, total = -np.inf, 0.0
        for k in range(len(claims)):
            top = max(top, claims[k, i])
        for k in range(len(claims)):
            claims[k, i] = math.exp(max(claims[k, i] - top, -100.0))
            total += claims[k, i]
        for k in range(len(claims)):
            claims[k, i] *= shares[i] / total
        likelihood += shares[i] * (top + math.log(total))
    return likelihood, claims


@njit(cache=True, nogil=True)
def confine(mixture: np.ndarray, family: Family) -> np.ndarray:
    """Moves a mixture, in place, into the family and to priors that sum to 1."""
    for row, k in np.ndindex(mixture.shape):
        mixture[row, k] = min(max(mixture[row, k], family.limits[row, 0]), family.limits[row, 1])
    priors = mixture[PRIOR]
    priors /= priors.sum()
    if family.tied:
        mixture[DEVIATION].fill(math.sqrt((priors * mixture[DEVIATION] ** 2).sum()))
    return mixture
