from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score, f1_score

from labelpond.annotation.annotators.patsi import Patsi
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.errors import InputError

CEDD = DESCRIPTORS["cedd"]


def leave_one_out_scores(training, k):
    distances = cdist(training.vectors[CEDD], training.vectors[CEDD])
    np.fill_diagonal(distances, np.inf)
    ranked = [np.lexsort((training.hashes, row))[:k] for row in distances]
    return (training.tags[ranked] / np.arange(1, k + 1)[:, None]).sum(axis=1).astype(np.float32)


def test_neighbours_vote_one_over_rank_and_the_threshold_is_inclusive(make_training):
    training = make_training([[9], [1], [4], [2]], [[1, 1, 1], [1, 0, 0], [1, 0, 1], [0, 1, 0]])
    prediction = fit(Patsi(k=3, t=0.5), training).predict({CEDD: np.zeros((1, 1), np.uint8)})
    assert prediction.scores[0] == pytest.approx([1 + 1 / 3, 1 / 2, 1 / 3])
    assert prediction.decided.tolist() == [[True, True, False]]
    (gallery,) = prediction.galleries
    assert (gallery.title, gallery.rows.tolist()) == ("cedd, l2", [[1, 3, 2]])
    assert gallery.distances.tolist() == [[1, 2, 4]]
    assert gallery.weights[0] == pytest.approx([1, 1 / 2, 1 / 3])


def test_validation_is_leave_one_out(training):
    fitted = fit(Patsi(), training).fit
    scores = leave_one_out_scores(training, fitted.tuned["k"])
    assert fitted.validation == pytest.approx(
        {
            "map": average_precision_score(training.tags, scores),
            "f_macro": f1_score(training.tags, scores >= fitted.tuned["t"], average="macro"),
        }
    )


def test_the_surface_holds_each_cells_f(training):
    surface = fit(Patsi(), training).fit.details["surface"]
    for k, row in list(zip(surface["k"], surface["quality"], strict=True))[::6]:
        scores = leave_one_out_scores(training, k)
        expected = [
            f1_score(training.tags, scores >= t, average="macro") for t in surface["t"][::9]
        ]
        assert row[::9] == pytest.approx(expected, abs=1e-6)


def test_refinement_comes_close_to_an_exhaustive_search(training):
    best, truth = 0, training.tags
    for k in range(1, 31):
        scores = leave_one_out_scores(training, k)
        decided = scores >= np.unique(scores)[:, None, None]
        f = 2 * (decided & truth).sum(axis=1) / (decided.sum(axis=1) + truth.sum(axis=0))
        best = max(best, f.mean(axis=1).max())
    assert fit(Patsi(max_k=30), training).fit.validation["f_macro"] >= 0.99 * best


@pytest.mark.parametrize(("name", "value", "other"), [("k", 7, "t"), ("t", 0.654321, "k")])
def test_a_fixed_parameter_stays_while_the_other_is_tuned(training, name, value, other):
    fitted = fit(Patsi(**{name: value}), training).fit
    assert fitted.tuned[name] == value
    assert len(fitted.details["surface"][other]) > 5


@pytest.mark.parametrize("tuning_photos", [100, 1000])
def test_file_order_changes_nothing(training, tuning_photos):
    backwards = replace(
        training,
        vectors={CEDD: training.vectors[CEDD][::-1]},
        tags=training.tags[::-1],
        hashes=training.hashes[::-1],
    )
    annotator = Patsi(tuning_photos=tuning_photos)
    first, second = (fit(annotator, t).predict(training.vectors) for t in (training, backwards))
    assert np.array_equal(first.scores, second.scores)
    assert np.array_equal(first.decided, second.decided)
    assert np.array_equal(first.galleries[0].rows, 149 - second.galleries[0].rows)


def test_a_photo_is_left_out_with_its_copies(make_training):
    training = make_training([[0], [0], [5], [5]], [[1, 0], [1, 0], [0, 1], [0, 1]], "aabb")
    assert fit(Patsi(), training).fit.validation["f_macro"] == 0


def test_k_is_capped_by_the_training_photos(make_training):
    assert fit(Patsi(k=50), make_training([[0], [1]], [[1], [1]])).fit.tuned["k"] == 2


def test_one_photo_is_too_few(make_training):
    with pytest.raises(InputError, match="two different training photos"):
        fit(Patsi(), make_training([[0], [0]], [[1], [1]], "aa"))


@pytest.mark.parametrize(
    ("transfer", "weights"),
    [("uniform", [1, 1, 1]), ("distance", [1, 1 / (1 + 1 / 1.5), 1 / (1 + 3 / 1.5)])],
)
def test_other_transfer_functions(make_training, transfer, weights):
    training = make_training([[10], [1], [4], [2]], np.eye(4))
    model = fit(Patsi(k=3, t=1, transfer=transfer), training)
    assert model.fit.arrays["step"] == np.mean([8 - 6, 3 - 1, 3 - 2, 2 - 1]) == 1.5
    scores = model.predict({CEDD: np.zeros((1, 1), np.uint8)}).scores[0]
    assert scores[[1, 3, 2, 0]] == pytest.approx([*weights, 0])


def test_k_can_be_tuned_for_ap_and_then_t_for_f(training):
    fitted = fit(Patsi(objective="map", max_k=30), training).fit
    every = [
        average_precision_score(training.tags, leave_one_out_scores(training, k))
        for k in range(1, 31)
    ]
    assert fitted.validation["map"] == pytest.approx(every[fitted.tuned["k"] - 1])
    assert fitted.validation["map"] >= 0.999 * max(every)
    surface = fitted.details["surface"]
    row = surface["quality"][surface["k"].index(fitted.tuned["k"])]
    assert fitted.validation["f_macro"] == pytest.approx(max(row), abs=1e-6)
