import re

import numpy as np
import pytest
from django.urls import reverse
from sklearn.metrics import average_precision_score

from labelpond.annotation.labels import Split
from labelpond_web.comparisons import resampling
from labelpond_web.comparisons.comparison import compare
from labelpond_web.comparisons.models import Resampling
from labelpond_web.comparisons.scoring.photos import _remembered
from labelpond_web.comparisons.services.rescoring import rescore
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Origin
from labelpond_web.runs.services import apply_model


def perfect(tags):
    return tags


def guessed(tags):
    return np.random.default_rng(0).random(tags.shape)


def truth_of(dataset):
    labels = dataset.current.photo_labels.labels
    return labels.tags[labels.rows(Split.TEST)]


def test_a_comparison_finds_the_better_run_and_leads_to_the_photos(
    photos, scored, compared, signed_in
):
    weak, strong = scored(photos, guessed, "<b>weak"), scored(photos, perfect, "strong")
    page, truth = compared(weak, strong), truth_of(photos)
    seen = truth.any(axis=0)
    expected = 1 - average_precision_score(truth[:, seen], guessed(truth)[:, seen])
    assert page.context["comparison"].differences[strong].estimate == pytest.approx(expected)
    assert "“strong” is really better than “&lt;b&gt;weak”" in page.text
    assert "<b>weak" not in page.text
    assert "is really worse than “strong”" in compared(weak, strong, baseline=strong.pk).text
    assert compared(weak, strong, export="concepts.csv").text.count("\n") == 1 + seen.sum()

    on_concept = signed_in.get(page.context["gaps"]["data"][0]["customdata"][-1])
    assert on_concept.context["sides"][0].photos
    better, worse = signed_in.get(page.context["focus_url"]).context["sides"]
    wrong = ((guessed(truth) >= 0.5) != truth).any(axis=1)
    assert (better.run, better.page.paginator.count, worse.photos) == (strong, wrong.sum(), [])


def test_only_the_parameters_that_differ_are_listed(photos, finished, compared):
    page = compared(finished(photos, "patsi-cedd", k="3"), finished(photos, "patsi-cedd", k="7"))
    assert page.context["parameters"].grid().rows == [["k", "3", "7"]]


def test_a_large_comparison_is_a_job_with_the_same_result(
    photos, scored, compared, finish_jobs, monkeypatch
):
    runs = scored(photos, guessed), scored(photos, perfect)
    at_once = compare(runs).differences
    _remembered.cache_clear()  # or the second answer would be the first
    monkeypatch.setattr(resampling, "SCORES_PER_REQUEST", 0)
    assert compared(*runs).context["comparison"].waiting_for
    finish_jobs()
    assert compared(*runs).context["comparison"].differences == at_once
    assert Resampling.objects.count() == 2


def test_photos_missing_from_an_import_count_as_misses(photos, scored, signed_in):
    run, truth = scored(photos, lambda tags: tags[:-4]), truth_of(photos)
    tagging = Tagging(run)
    assert (run.origin, len(tagging.test_rows)) == (Origin.IMPORTED, len(truth))
    found = truth[:-4].sum()
    assert run.metrics["f_micro"] == pytest.approx(2 * found / (found + truth.sum()))
    assert "lacks 4 of the" in signed_in.get(run.get_absolute_url()).text


def test_an_unreadable_import_fails_with_the_reason(photos, uploaded):
    uploaded(photos, b"a.jpg 0.5 0.5\n")
    assert "list its concepts" in photos.runs.get().job.error


def test_runs_on_different_labels_are_rescored_before_they_are_compared(
    photos, finished, corrected, compared, signed_in, finish_jobs
):
    def change(tags, split):
        tested = np.flatnonzero(split == Split.TEST)
        tags[tested[1]] = ~tags[tested[1]]
        split[tested[0]], split[np.flatnonzero(split == Split.TRAIN)[0]] = Split.TRAIN, Split.TEST

    old, size = finished(photos, "patsi-cedd"), len(truth_of(photos))
    new = finished(corrected(photos, change), "patsi-cedd")
    page = compared(old, new)
    assert "different test photos" in page.text
    assert "comparison" not in page.context
    assert compared(old, new, route="comparison-report").status_code == 400

    for _ in range(2):
        url = reverse("rescore-together", args=[photos.pk])
        target = signed_in.post(url, {"run": [old.pk, new.pk]}).url
    assert "has finished" in signed_in.get(target).text
    finish_jobs()
    sizes = signed_in.get(target).context["comparison"].run_set.sizes()
    assert {(run.source, n) for run, n in sizes.items()} == {(old, size - 1), (new, size - 1)}
    assert photos.runs.count() == 4


def test_rescoring_keeps_the_predictions_and_uses_the_new_labels(
    photos, scored, corrected, compared, signed_in, finish_jobs
):
    def change(tags, split):
        tags[split == Split.TEST] = np.roll(tags[split == Split.TEST], 1, axis=0)

    run, before = scored(photos, perfect), truth_of(photos)
    assert signed_in.post(reverse("rescore", args=[run.pk])).status_code == 400
    after = truth_of(corrected(photos, change))
    signed_in.post(reverse("rescore", args=[run.pk]))
    finish_jobs()
    again, seen = run.derived.get(), after.any(axis=0)
    expected = average_precision_score(after[:, seen], before[:, seen])
    assert (run.metrics["map"], again.metrics["map"]) == (1, pytest.approx(expected))
    assert "different labels" in compared(run, again).text


def test_a_rescored_run_warns_of_test_photos_that_its_model_learned(
    photos, finished, corrected, compared, signed_in, owner, finish_jobs
):
    def change(tags, split):
        split[np.flatnonzero(split == Split.TRAIN)[:2]] = Split.TEST

    applied = apply_model(finished(photos, "patsi-cedd"), photos, owner)
    finish_jobs()
    applied.refresh_from_db()
    applied.dataset = corrected(photos, change)
    again = rescore(applied, owner)
    finish_jobs()
    assert not Tagging(applied).result.notes
    report = signed_in.get(reverse("run-report", args=[again.pk]))
    comparison = compared(again, finished(applied.dataset, "frequency"))
    for text in (Tagging(again).result.notes[0], report.text, comparison.text):
        assert "fitted on 2 of the test photos" in text


def test_a_photo_that_a_run_failed_on_stays_in_as_a_miss(
    photos, finished, corrected, owner, finish_jobs
):
    known = photos.current.photo_labels
    broken = photos.photos.get(pk=known.photo_ids[known.labels.rows(Split.TEST)[0]])
    broken.file().path.write_bytes(b"damaged")
    run = finished(photos, "patsi-cedd")
    run.dataset = corrected(photos, lambda tags, split: None)
    again = rescore(run, owner)
    finish_jobs()
    tagging = Tagging(again)
    (row,) = np.flatnonzero(tagging.photo_ids == broken.pk)
    assert len(tagging.test_rows) == len(Tagging(run).test_rows) + 1
    assert not tagging.prediction.decided[row].any()


def test_reports_refer_to_nothing_outside_themselves(photos, scored, compared, signed_in):
    runs = scored(photos, guessed, "</script>"), scored(photos, perfect)
    reports = [
        compared(*runs, route="comparison-report", **{"concepts-find": "a filter on the page"}),
        signed_in.get(reverse("run-report", args=[runs[0].pk])),
    ]
    for report in reports:
        assert report["Content-Disposition"].startswith("attachment")
        markup = re.sub(r"<script.*?</script>", "", report.text, flags=re.DOTALL)
        assert not re.search(r"\b(href|src|action)=|</script>", markup)
        tested = [name for name, each in runs[0].annotation.concepts.items() if each["ap"]]
        assert all(f"<td>{name}</td>" in markup for name in tested)
