import csv

import numpy as np
import pytest
from scipy import stats

from labelpond.segmentation.export import write_table
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.summary import summarise


def outcome(case, notes=(), **scores):
    return CaseOutcome(case=case, metrics={"lesion": scores}, notes=notes)


def test_both_volumes_are_averaged_over_the_same_cases():
    labelled = outcome("a", volume_ml=10, reference_ml=12)
    unlabelled, failed = outcome("b", volume_ml=90), outcome("c", volume_ml=None, reference_ml=50)
    summary = summarise([labelled, unlabelled, failed])["lesion"]
    assert (summary["volume_ml"].mean, summary["reference_ml"].mean) == (10, 12)
    assert summarise([unlabelled])["lesion"]["volume_ml"].mean == 90


def test_the_table_carries_each_cases_notes(tmp_path):
    write_table(tmp_path / "metrics.csv", [outcome("a", ["In pixels.", "Seen."], dice=1)])
    [row] = csv.DictReader((tmp_path / "metrics.csv").read_text("utf-8-sig").splitlines())
    assert row["notes"] == "In pixels. Seen."


def dice_summary(values, names=None):
    names = names or [f"p{number}" for number in range(len(values))]
    cases = [outcome(name, dice=value) for name, value in zip(names, values, strict=True)]
    return summarise(cases)["lesion"]["dice"]


def test_on_normal_values_the_interval_is_students_or_a_little_wider():
    values = np.random.default_rng(0).normal(0.7, 0.05, 40)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    summary = dice_summary(values)
    assert summary.low <= low + 1e-9
    assert (summary.low, summary.high) == pytest.approx((low, high), abs=0.002)


def test_the_interval_covers_the_mean_of_ten_skewed_values():
    studies = np.random.default_rng(0).beta(5, 0.6, (400, 10))
    covered = [each.low <= 5 / 5.6 <= each.high <= 1 for each in map(dice_summary, studies)]
    old = stats.bootstrap([studies], np.mean, axis=1, method="percentile", n_resamples=999, rng=0)
    low, high = old.confidence_interval
    assert np.mean(covered) > 0.9 > np.mean((low <= 5 / 5.6) & (high >= 5 / 5.6))


def test_a_patients_repeated_visits_do_not_narrow_the_interval():
    values = np.random.default_rng(0).uniform(0.5, 0.9, 8)
    visits = [f"sub-{patient}_ses-{visit}" for patient in range(8) for visit in range(4)]
    once, repeated = dice_summary(values), dice_summary(values.repeat(4), visits)
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert dice_summary(values[:5].repeat(4), visits[:20]).low is None
