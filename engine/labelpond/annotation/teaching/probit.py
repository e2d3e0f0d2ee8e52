"""Bayesian probit regression, by expectation propagation (Minka, 2001).

With a few dozen answers that a plane separates, the posterior is far from symmetric. Its mean,
which this finds, ranks and calibrates better than the mode that Laplace's method gives.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import log_ndtr

MOST_SWEEPS = 40
DAMPING = 0.6  # all sites move at once, and would overshoot
TOLERANCE = 0.02  # in the answers' latent values, whose noise has a deviation of 1


@dataclass(frozen=True)
class Posterior:
    """The answer for inputs x is yes with the chance Φ(x · w), and w is Gaussian."""

    mean: np.ndarray
    factor: np.ndarray  # the lower Cholesky factor of the precision

    @classmethod
    def fit(
        cls,
        inputs: np.ndarray,
        answers: np.ndarray,
        prior_mean: np.ndarray,
        prior_variance: np.ndarray,
    ) -> "Posterior":
        """Fit the posterior of the weights.

        `inputs` has a row for each of the bool `answers`. With none, the result is the prior.
        """
        inputs, signs = inputs.astype(np.float64), np.where(answers, 1.0, -1.0)
        # Each answer stands in as a Gaussian site, with a precision and a precision times mean.
        sites = np.zeros((2, len(signs)))
        posterior = cls(prior_mean, np.diag(prior_variance**-0.5))
        means, variances = inputs @ prior_mean, inputs**2 @ prior_variance
        for _ in range(MOST_SWEEPS if len(signs) else 0):
            sites += DAMPING * (_matched_sites(means, variances, sites, signs) - sites)
            scaled = inputs * np.sqrt(sites[0])[:, None]
            factor = cholesky(np.diag(1 / prior_variance) + scaled.T @ scaled, lower=True)
            shift = prior_mean / prior_variance + sites[1] @ inputs
            posterior = cls(cho_solve((factor, True), shift), factor)
            earlier, means = means, inputs @ posterior.mean
            if np.abs(means - earlier).max() < TOLERANCE:
                break
            variances = np.sum(posterior.whitened(inputs) ** 2, axis=1)
        return posterior

    def whitened(self, inputs: np.ndarray) -> np.ndarray:
        """Give rows whose inner products are the covariances of the inputs' latent values."""
        return solve_triangular(self.factor, inputs.T, lower=True, check_finite=False).T

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Draw weights, one set per row."""
        noise = random.standard_normal((len(self.mean), count))
        return self.mean + solve_triangular(self.factor, noise, lower=True, trans="T").T


def density_over_tail(z: np.ndarray) -> np.ndarray:
    """Give φ(z) / Φ(z), which stays finite far out in the tail."""
    return np.exp(-(z**2) / 2 - np.log(2 * np.pi) / 2 - log_ndtr(z))


def _matched_sites(
    means: np.ndarray, variances: np.ndarray, sites: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """Find the sites that give each latent value the moments that its exact likelihood would."""
    cavity_variances = 1 / np.maximum(1 / variances - sites[0], 1e-9)
    cavity_means = cavity_variances * (means / variances - sites[1])
    scale = np.sqrt(1 + cavity_variances)
    z = signs * cavity_means / scale
    ratio = density_over_tail(z)
    gradient, curvature = signs * ratio / scale, ratio * (z + ratio) / scale**2
    left = 1 - curvature * cavity_variances
    return np.array([curvature, gradient + curvature * cavity_means]) / left
