import numpy as np
import pytest

from labelpond.segmentation.mrf import smooth_posteriors


def second_class(log_odds, spacing=(1, 1, 1), strength=4):
    both, inside = np.stack([0 * log_odds, log_odds]), np.ones(log_odds.shape, bool)
    return smooth_posteriors(both, inside, np.array(spacing), strength)[1]


def test_noise_is_removed_and_the_edge_stays():
    truth = np.indices((20, 20, 20))[0] >= 10
    log_odds = np.random.default_rng(0).normal(2 * truth - 1, 1)
    assert np.mean((log_odds > 0) == truth) < 0.86
    assert np.mean((second_class(log_odds) > 0.5) == truth) > 0.98


def test_no_strength_leaves_the_posteriors():
    assert second_class(np.log([[[3, 0.25]]]), strength=0).ravel() == pytest.approx([0.75, 0.2])


def test_thick_slices_hardly_bind_each_other():
    log_odds = np.full((9, 9, 3), -4.0)
    log_odds[..., 1] = 0.1
    assert second_class(log_odds, (1, 1, 1))[4, 4, 1] < 0.5
    assert second_class(log_odds, (1, 1, 8))[4, 4, 1] > 0.5
