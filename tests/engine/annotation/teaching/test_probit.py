import numpy as np
import pytest
from scipy.stats import norm

from labelpond.annotation.teaching.probit import Posterior

MEAN, VARIANCE = np.array([1.0, -2.0]), np.array([4.0, 2.0])


@pytest.mark.parametrize("count", [0, 1, 12, 60])
def test_it_has_the_moments_of_the_exact_posterior(count):
    random = np.random.default_rng(count)
    inputs = np.column_stack([random.normal(size=count), np.ones(count)])
    answers = inputs[:, 0] + 0.3 * random.normal(size=count) > 0.5
    grid = np.mgrid[-10:12:0.05, -10:8:0.05].reshape(2, -1).T
    density = norm.pdf(grid, MEAN, np.sqrt(VARIANCE)).prod(axis=1)
    density *= norm.cdf(grid @ inputs.T * np.where(answers, 1, -1)).prod(axis=1)
    posterior = Posterior.fit(inputs, answers, MEAN, VARIANCE)
    assert posterior.mean == pytest.approx(np.average(grid, 0, density), abs=0.06)
    covariance = np.cov(grid.T, aweights=density, ddof=0)
    whitened = posterior.whitened(np.eye(2))
    assert whitened @ whitened.T == pytest.approx(covariance, rel=0.12, abs=0.02)
    assert np.cov(posterior.draw(20_000, random).T) == pytest.approx(covariance, rel=0.15, abs=0.05)


def test_contradictions_and_copies_stay_finite():
    inputs = np.tile([[5.0, 1.0]], (200, 1))
    posterior = Posterior.fit(inputs, np.arange(200) < 150, MEAN, VARIANCE)
    assert norm.cdf(inputs[0] @ posterior.mean) == pytest.approx(0.75, abs=0.02)
