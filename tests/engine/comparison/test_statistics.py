import re

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, f1_score

from labelpond.annotation.prediction import Prediction
from labelpond.bootstrap import draw_counts
from labelpond.comparison import Difference, compare_cases, compare_photos, verdict
from labelpond.comparison.difference import corrected
from labelpond.comparison.resampling import resample_concepts
from labelpond.errors import InputError
from labelpond.measures import Metric

DICE, DISTANCE = Metric("Dice", "", True), Metric("HD95", "", False, 1)


@pytest.fixture
def tags():
    return np.random.default_rng(0).random((80, 5)) < [0.5, 0.2, 0.05, 0.02, 0]


def predicted(tags, skill):
    """Rounded, so that many scores tie."""
    scores = np.round(tags * skill + np.random.default_rng(1).normal(size=tags.shape), 1)
    return Prediction(tuple("abcde"), scores.astype(np.float32), scores > 1)


@pytest.mark.parametrize("metric", ["ap", "f"])
def test_each_resample_is_scored_as_scikit_learn_scores_its_photos(tags, metric):
    prediction = predicted(tags, 1)
    values = resample_concepts(prediction, tags, metric, resamples=6)
    score, given = {
        "ap": (average_precision_score, prediction.scores),
        "f": (f1_score, prediction.decided),
    }[metric]
    for counts, found in zip(draw_counts(80, 6, 0).T, values.T, strict=True):
        rows = np.repeat(np.arange(80), counts)
        columns = zip(tags[rows].T, given[rows].T, strict=True)
        expected = [score(truth, each) if truth.any() else np.nan for truth, each in columns]
        assert len(rows) == 80
        assert found == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_a_run_does_not_differ_from_itself(tags):
    run, dice = predicted(tags, 1), np.linspace(0.2, 0.9, 12)
    for differences in (
        compare_photos({"a": run, "b": run}, tags, "a"),
        compare_cases({"a": dice, "b": dice}, "a"),
    ):
        found = differences["b"]
        assert (found.estimate, found.low, found.high, found.corrected_p) == (0, 0, 0, 1)
        assert (
            verdict(differences, "a", DICE, "cases")
            == "“b” does not differ from “a” in Dice at all."
        )


def test_swapping_the_baseline_mirrors_the_difference(tags):
    runs = {"weak": predicted(tags, 0), "strong": predicted(tags, 4)}
    up, down = compare_photos(runs, tags, "weak")["strong"], compare_photos(runs, tags, "strong")
    assert up.is_real
    assert (-up.high, -up.low, up.p) == (down["weak"].low, down["weak"].high, down["weak"].p)


def test_predictions_of_other_photos_are_refused(tags):
    with pytest.raises(InputError, match="same photos"):
        compare_photos({"a": predicted(tags, 1), "b": predicted(tags[1:], 1)}, tags, "a")


def test_many_normal_differences_give_the_paired_t_test():
    old, new = np.random.default_rng(3).normal([[0], [0.15]], 1, (2, 400))
    found, expected = compare_cases({0: old, 1: new}, 0)[1], stats.ttest_rel(new, old)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=0.006)
    assert found.p == pytest.approx(expected.pvalue, abs=0.015)


def test_undefined_cases_leave_only_their_own_pair():
    base = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    found = compare_cases({"base": base, "holed": [None, *base[1:]], "whole": base}, "base")
    assert (found["holed"].items, found["whole"].items) == (6, 7)


def test_a_few_cases_are_never_enough():
    few = compare_cases({"a": [0.1] * 5, "b": [0.9] * 5}, "a")
    assert (few["b"].estimate, few["b"].p) == (pytest.approx(0.8), None)
    assert verdict(few, "a", DICE, "cases").startswith("There are too few cases")
    assert compare_cases({"a": [0] * 6, "b": [1] * 6}, "a")["b"].p == 1 / 32


def test_holm_matches_a_hand_worked_case():
    tests = {n: Difference(0, 9, p=p) for n, p in enumerate([0.04, 0.01, None, 0.03, 0.005])}
    found = [each.corrected_p for each in corrected(tests).values()]
    assert found == pytest.approx([0.06, 0.03, None, 0.06, 0.02])


def test_among_many_equal_runs_a_false_finding_stays_rare():
    studies = np.random.default_rng(5).normal(size=(300, 8, 15))
    found = [compare_cases(dict(enumerate(each)), 0, resamples=400).values() for each in studies]
    assert np.mean([any(d.p < 0.05 for d in each) for each in found]) > 0.15
    assert np.mean([any(d.is_real for d in each) for each in found]) <= 0.05


def sure(estimate, p=0.002):
    return Difference(estimate, 20, estimate - 0.05, estimate + 0.05, p, p)


@pytest.mark.parametrize(
    ("differences", "metric", "start"),
    [
        ({"b": sure(0.1)}, DICE, "b is really better than a: Dice +0.100 (95% interval +0.050 to"),
        ({"b": sure(2.0)}, DISTANCE, "b is really worse than a: HD95 +2.0"),
        ({"b": sure(0.01, 0.4)}, DICE, "The difference between b and a could be chance"),
        ({"b": sure(0.3, 0.2), "c": sure(0.1)}, DICE, "Only c is really better than a"),
        ({"b": sure(0.1), "c": sure(0.2)}, DICE, "2 of the 2 runs are really better than a, and c"),
        ({"b": sure(-0.1), "c": sure(-0.2)}, DICE, "a is really better than every other run"),
        ({"b": sure(-0.1), "c": sure(0.01, 0.5)}, DICE, "No run is clearly better than a"),
    ],
)
def test_the_sentence_follows_the_corrected_tests(differences, metric, start):
    assert re.sub("[“”]", "", verdict(differences, "a", metric, "cases")).startswith(start)
