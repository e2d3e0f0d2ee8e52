"""Copies of a photo, and a patient's further visits, are no further evidence."""

from dataclasses import astuple

import numpy as np
import pytest

from labelpond.annotation.prediction import Prediction
from labelpond.comparison import Difference, compare_cases, compare_photos, verdict
from labelpond.measures import Metric


def figures(differences):
    estimate, _, *rest = astuple(differences["new"])
    return [estimate, *rest]


def test_a_patients_cases_are_drawn_together():
    values = dict(zip(("old", "new"), np.random.default_rng(0).random((2, 9)), strict=True))
    thrice = {run: each.repeat(3) for run, each in values.items()}
    grouped = compare_cases(thrice, "old", patients=np.arange(9).repeat(3))
    assert figures(grouped) == pytest.approx(figures(compare_cases(values, "old")))
    assert grouped["new"].items == 27


def test_duplicate_photos_are_drawn_together():
    random = np.random.default_rng(0)
    tags = random.random((40, 6)) < [0.03, 0.05, 0.1, 0.2, 0.3, 0.5]
    scores = {run: random.random(tags.shape) + tags * 0.3 for run in ("old", "new")}

    def compare(rows, **options):
        runs = {k: Prediction(tuple("abcdef"), s[rows], s[rows] > 0.6) for k, s in scores.items()}
        return figures(compare_photos(runs, tags[rows], "old", **options))

    thrice = np.arange(40).repeat(3)
    assert compare(thrice, duplicates=thrice) == pytest.approx(compare(np.arange(40)))


def test_a_verdict_about_the_baseline_has_the_baselines_sign():
    worse = {"b": Difference(-0.1, 20, -0.15, -0.05, 0.001, 0.002)}
    worse["c"] = Difference(-0.3, 20, -0.4, -0.2, 0.001, 0.002)
    said = verdict(worse, "a", Metric("Dice", "", True), "cases")
    assert said.startswith("“a” is really better than every other run, even “b”: Dice +0.100")
    assert "+0.050 to +0.150" in said
