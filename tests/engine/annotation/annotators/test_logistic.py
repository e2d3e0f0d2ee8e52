import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from labelpond.annotation.annotators import logistic
from labelpond.annotation.annotators.logistic import CellSample
from labelpond.annotation.metrics.answer_key import AnswerKey

RANDOM = np.random.default_rng(0)
UP, DOWN = RANDOM.normal(size=(2, 2000, 10))
TRUTH = RANDOM.random(UP.shape) < expit(2 * UP - DOWN - 3)


def fitted(**options):
    return CellSample.sample([UP, DOWN, 1], AnswerKey.complete(TRUTH), np.exp(UP)).fit(
        np.zeros(3), prior_precision=1, **options
    )


def test_it_matches_scikit_learn():
    inputs = np.column_stack([UP.ravel(), DOWN.ravel(), np.ones(UP.size)])
    peer = LogisticRegression(fit_intercept=False, tol=1e-8).fit(inputs, TRUTH.ravel())
    assert fitted() == pytest.approx(peer.coef_[0], abs=2e-3)


def test_thinning_the_cells_does_not_bias_it(monkeypatch):
    monkeypatch.setattr(logistic, "CELLS_KEPT", 2000)
    assert fitted() == pytest.approx([2, -1, -3], abs=0.15)


def test_rising_coefficients_stay_positive():
    assert (fitted(rising=2)[:2] > 0).all()


def test_lost_labels_do_not_bias_it_when_their_share_is_known():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(20_000, 1))
    labelled = random.random(evidence.shape) < 0.4 * expit(3 * evidence - 1)
    cells = CellSample.sample([evidence, 1], AnswerKey.complete(labelled), np.exp(evidence), 0.4)
    assert cells.fit(np.zeros(2), prior_precision=0.01) == pytest.approx([3, -1], abs=0.25)
