import numpy as np
import pytest
from sklearn.metrics import f1_score

from labelpond.annotation.annotators.thresholds import best_cuts, macro_f_along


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
