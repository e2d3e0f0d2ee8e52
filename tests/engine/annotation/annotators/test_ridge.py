import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from labelpond.annotation.annotators.kernel import ridge
from labelpond.progress import unreported
from tests.engine.annotation.samples import word_photos

_, TAGS, VECTORS = word_photos(70, (0.5, 0.2))
TARGETS = TAGS.astype(np.float32)


def test_the_exact_form_matches_refitting_without_each_row():
    # Between unit vectors, the cosine distance is half the squared distance.
    peer = KernelRidge(alpha=0.3, kernel="rbf", gamma=2 / 2)
    solved = ridge.solve_exactly(ridge.kernel(VECTORS @ VECTORS.T, 2), TARGETS, 0.3)
    expected = cross_val_predict(peer, VECTORS, TARGETS, cv=LeaveOneOut())
    assert solved.held_out == pytest.approx(expected, abs=1e-4)
    fitted = peer.fit(VECTORS, TARGETS).predict(VECTORS)
    assert ridge.regress(VECTORS, VECTORS, solved.weights, 2) == pytest.approx(fitted, abs=1e-4)


@pytest.mark.parametrize("rows_kept", [0, 40, 100])
def test_the_low_rank_form_matches_ridge_on_nystrom_features(monkeypatch, rows_kept):
    monkeypatch.setattr(ridge, "VALUES_KEPT", 24 * rows_kept)
    monkeypatch.setattr(ridge, "ROWS_AT_ONCE", 32)
    monkeypatch.setattr(ridge, "JITTER", 0)
    landmarks, peer = np.arange(0, 70, 3), Ridge(alpha=0.3, fit_intercept=False)
    features = Nystroem(gamma=1, n_components=24).fit(VECTORS[landmarks]).transform(VECTORS)
    solved = ridge.solve_low_rank(VECTORS, TARGETS, VECTORS[landmarks], 2, 0.3, unreported)
    expected = cross_val_predict(peer, features, TARGETS, cv=LeaveOneOut())
    assert solved.held_out == pytest.approx(expected, abs=1e-4)
    values = ridge.regress(VECTORS, VECTORS[landmarks], solved.weights, 2)
    assert values == pytest.approx(peer.fit(features, TARGETS).predict(features), abs=1e-4)


def test_rare_concepts_keep_their_photos_as_landmarks():
    tags = np.column_stack([np.ones(1000, bool), np.arange(1000) < 5])
    assert set(range(5)) <= set(ridge.choose_landmarks(tags, 100, seed=0))
