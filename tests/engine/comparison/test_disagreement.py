import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from labelpond.comparison.disagreement import precision_lost, ranks


def test_the_photos_on_either_side_account_for_all_the_lost_precision():
    random = np.random.default_rng(0)
    truth = random.random(60) < 0.2
    scores = np.round(truth + random.normal(size=60), 1)
    lost = precision_lost(ranks(scores), truth) / truth.sum()
    expected = 1 - average_precision_score(truth, scores)
    assert [lost[truth].sum(), lost[~truth].sum()] == pytest.approx([expected, expected])


def test_a_photo_below_every_true_one_costs_nothing():
    truth = np.array([False, True, False])
    assert precision_lost(ranks(np.array([3, 2, 1])), truth).tolist() == [0.5, 0.5, 0]
