"""Warnings and regions stay with the figures that they are about."""

import csv
import io
from unittest.mock import Mock

import pytest
from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond.comparison import compare_cases
from labelpond.errors import InputError
from labelpond_web.comparisons.scoring import scans as scan_scoring
from labelpond_web.comparisons.scoring import tested
from labelpond_web.comparisons.services.rescoring import rescore
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.explore.views import browser
from labelpond_web.jobs.models import State
from labelpond_web.jobs.runner import run_next
from labelpond_web.runs.models import Run


def test_missing_test_photos_are_noted_in_the_report_a_rescore_and_a_comparison(
    signed_in, owner, photos, scored, corrected, compared, finish_jobs
):
    runs = [scored(photos, lambda tags: tags[:-2]), scored(photos, lambda tags: tags)]
    assert "lacks 2 of" in signed_in.get(reverse("run-report", args=[runs[0].pk])).text
    corrected(photos, lambda tags, split: tags[:, 0].fill(True))
    rescored = [rescore(Run.objects.get(pk=run.pk), owner) for run in runs]
    finish_jobs()
    assert "lacks 2 of" in signed_in.get(rescored[0].get_absolute_url()).text
    assert "lacks 2 of" in compared(*rescored).text


def test_a_rescore_with_nothing_to_score_is_refused_at_once(owner, photos, scored, corrected):
    run = scored(photos, lambda tags: tags)
    corrected(photos, lambda tags, split: split.fill(Split.TRAIN))
    run = Run.objects.get(pk=run.pk)
    assert not run.can_be_rescored
    with pytest.raises(InputError, match="no test labels"):
        rescore(run, owner)


def test_all_metrics_are_exported_unrounded(signed_in, photos, finished):
    run = finished(photos, "frequency")
    text = signed_in.get(run.get_absolute_url(), {"export": "metrics.csv"}).text
    assert float(next(csv.DictReader(io.StringIO(text)))["Test"]) == run.metrics["map"]


def test_duplicate_test_photos_form_one_group(photos, scored):
    run = scored(photos, lambda tags: tags)
    first, second = tested.Tested(run).photo_ids[:2]
    photos.photos.filter(pk=second).update(fingerprint=photos.photos.get(pk=first).fingerprint)
    assert tested.Tested(run).groups[:3].tolist() == [0, 0, 1]


def test_a_patients_visits_form_one_group(scans, finished, compared, monkeypatch):
    for number, case in enumerate(scans.cases.all(), 1):
        scans.cases.filter(pk=case.pk).update(name=f"ann_visit{number}")
    monkeypatch.setattr(scan_scoring, "compare_cases", spy := Mock(wraps=compare_cases))
    compared(finished(scans, "paper"), finished(scans, "paper"))
    assert spy.call_args.kwargs["patients"] == ["ann", "ann"]


def test_the_leaderboard_gives_each_region_its_own_column(signed_in, scans, finished):
    runs = [finished(scans, "paper") for _ in range(2)]
    Run.objects.filter(pk=runs[1].pk).update(regions=["grey matter"])
    grid = signed_in.get(scans.get_absolute_url()).context["table"].grid()
    assert grid.titles[2:4] == ["Dice of grey matter", "Dice of whole tumour"]
    dice = runs[0].metrics["dice"]
    assert [row[2:4] for row in grid.rows] == [[dice, None], [None, dice]]


def test_a_cancelled_sweep_resumes_and_its_values_sort_as_numbers(
    signed_in, photos, owner, finish_jobs
):
    sweep = start_sweep(photos, owner, ["patsi-cedd"], {"k": ["10", "2"]})
    while not sweep.trials.exists():
        assert run_next("runs", "test")
    assert (
        "Resume the 2" in signed_in.post(reverse("cancel-sweep", args=[sweep.pk]), follow=True).text
    )
    signed_in.post(reverse("resume-sweep", args=[sweep.pk]))
    finish_jobs()
    assert set(photos.runs.values_list("job__state", flat=True)) == {State.DONE}
    table = signed_in.get(sweep.get_absolute_url(), {"runs-sort": "set-k"}).context["table"]
    assert [row.values["set-k"] for row in table.rows] == ["2", "10"]


def test_every_false_alarm_can_be_paged_to(signed_in, photos, scored, monkeypatch):
    monkeypatch.setattr(browser, "PHOTOS_PER_PAGE", 2)
    url, seen = reverse("concept", args=[scored(photos, lambda tags: tags | True).pk, 0]), set()
    alarms = signed_in.get(url).context["groups"][1]
    for number in range(1, alarms.count):
        seen |= {
            tile.photo for tile in signed_in.get(f"{alarms.url}&page={number}").context["tiles"]
        }
    assert len(seen) == alarms.count > 2


def test_one_case_is_not_cases(signed_in, imported, phantoms):
    dataset = imported(phantoms / "phantom_01", "scans")
    assert "1 case ·" in signed_in.get(dataset.get_absolute_url()).text
