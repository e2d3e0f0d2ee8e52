import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.annotation.annotators.thresholds import (
    best_cuts,
    expected_f_cuts,
    macro_f_along,
    precision_cut,
)


@pytest.fixture
def tied():
    random = np.random.default_rng(0)
    truth = random.random((80, 4)) < 0.3
    return (truth + random.normal(size=truth.shape)).round(1).astype(np.float32), truth


def test_each_cut_has_the_best_f(tied):
    for scores, truth, cut in zip(tied[0].T, tied[1].T, best_cuts(*tied), strict=True):
        best = max(f1_score(truth, scores >= t) for t in np.unique(scores))
        assert f1_score(truth, scores >= cut) == pytest.approx(best)


def test_macro_f_matches_scikit_learn(tied):
    scores, truth = tied
    ts = np.array([-1, 0, 0.5, 1])
    expected = [f1_score(truth, scores >= t, average="macro") for t in ts]
    assert macro_f_along(scores, truth, ts) == pytest.approx(expected)


def test_a_precision_cut_trusts_neither_luck_nor_promises():
    chances = np.array([0.99, 0.95, 0.9, 0.6, 0.3])
    assert precision_cut(chances, np.ones(5, bool), 0.9) == 0.9
    assert precision_cut(chances, np.array([1, 0, 1, 1, 1], bool), 0.9) == 0.99
    assert precision_cut(chances[3:], np.ones(2, bool), 0.9) == 0.9


def test_the_expected_f_cut_is_half_the_promised_f():
    # Giving the first two promises 1.6 hits of 2 positives.
    assert expected_f_cuts(np.array([[0.9], [0.7], [0.2], [0.2]])) == pytest.approx([0.8 / 2])
