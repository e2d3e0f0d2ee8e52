import csv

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
