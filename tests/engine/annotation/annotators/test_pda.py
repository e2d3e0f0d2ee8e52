import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.pda import Discriminants, Pda
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit

CEDD = DESCRIPTORS["cedd"]


@pytest.mark.parametrize("dimensions", [5, 80])
def test_discriminants_are_ridge_regressions(dimensions):
    random = np.random.default_rng(0)
    vectors, tags = random.normal(3, 2, (40, dimensions)), random.random((40, 3)) < 0.3
    ridge = Ridge(alpha=0.5 * 40 * vectors.var(axis=0).mean()).fit(vectors, tags)
    weights, intercepts = Discriminants(vectors, tags).solve(0.5)
    assert weights == pytest.approx(ridge.coef_.T)
    assert intercepts == pytest.approx(ridge.intercept_)


def test_without_a_penalty_the_direction_is_fishers(training):
    vectors = training.vectors[CEDD]
    fisher = LinearDiscriminantAnalysis().fit(vectors, training.tags[:, 0]).coef_[0]
    ours = Discriminants(vectors, training.tags).solve(1e-9)[0][:, 0]
    assert ours / np.linalg.norm(ours) == pytest.approx(fisher / np.linalg.norm(fisher), abs=1e-6)


def test_validation_is_four_fold(training):
    ordered = OrderedPhotos.of(training)
    vectors, folds = training.vectors[CEDD][ordered.order], ordered.folds(4)
    assert np.bincount(folds).tolist() == [38, 38, 37, 37]
    scores = cross_val_predict(Ridge(1e-4), vectors, ordered.tags * 1.0, cv=PredefinedSplit(folds))
    expected = average_precision_score(ordered.tags, scores)
    assert fit(Pda(penalty=1e-6), training).fit.validation["map"] == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("objective", ["f_macro", "map"])
def test_the_best_penalty_on_the_curve_is_taken(training, objective):
    fitted = fit(Pda(objective=objective), training).fit
    curve = fitted.details["curve"]
    at_choice = curve["quality"][curve["values"].index(fitted.tuned["penalty"])]
    assert at_choice == max(curve["quality"]) == pytest.approx(fitted.validation[objective], 1e-5)
