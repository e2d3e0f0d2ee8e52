import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, jaccard_score, precision_score, recall_score

from labelpond.segmentation.metrics import missed, overlap
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.summary import Summary, summarise

NONE, ALL = np.zeros(10, bool), np.ones(10, bool)


@given(st.integers(0, 10**6))
def test_overlap_agrees_with_scikit_learn(seed):
    mask, truth, brain = np.random.default_rng(seed).random((3, 500)) < [[0.2], [0.4], [0.7]]
    scores = overlap(mask, truth, brain)
    assert scores["dice"] == pytest.approx(f1_score(truth, mask))
    assert scores["jaccard"] == pytest.approx(jaccard_score(truth, mask))
    assert scores["sensitivity"] == pytest.approx(recall_score(truth, mask))
    assert scores["precision"] == pytest.approx(precision_score(truth, mask))
    assert scores["specificity"] == pytest.approx(recall_score(~truth[brain], ~mask[brain]))


@pytest.mark.parametrize("found", [3, 5])
def test_volume_error_is_a_percentage_either_way(found):
    assert overlap(np.arange(10) < found, np.arange(10) < 4, ALL)["volume_error"] == 25


@pytest.mark.parametrize(
    ("mask", "truth", "dice"), [(NONE, NONE, 1), (NONE, ALL, 0), (ALL, NONE, 0)]
)
def test_empty_masks(mask, truth, dice):
    assert overlap(mask, truth, ALL)["dice"] == dice


def test_false_fractions_are_shares_of_the_reference():
    scores = overlap(np.arange(10) >= 1, np.arange(10) < 4, ALL)
    assert (scores["false_positive_fraction"], scores["false_negative_fraction"]) == (1.5, 0.25)


def test_a_summary_counts_misses_and_skips_what_is_undefined():
    cases = [{"dice": 0.9, "volume_ml": 5.0}, {"dice": 0.6, "volume_ml": None}, missed()]
    summary = summarise(CaseOutcome(case="a", metrics={"core": scores}) for scores in cases)
    assert summary["core"]["dice"] == Summary(0.5, 0.6, low=None, high=None, count=3)
    assert summary["core"]["volume_ml"].count == 1
    assert "reference_ml" not in summary["core"]
