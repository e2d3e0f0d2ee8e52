from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from labelpond.errors import InputError
from labelpond.segmentation.reading import read_volume
from labelpond_web.datasets import concepts
from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.store import path_of
from labelpond_web.reviews.queues.corrections import apply_corrections
from labelpond_web.reviews.queues.findings import ReviewResults
from labelpond_web.reviews.services import judge_case, judge_photo, reassign, start_review
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import apply_model
from labelpond_web.viewer.services import save_edit


def tags_in(version, photo_id):
    known = version.photo_labels
    return set(known.labels.tags_of(known.rows_of(np.array([photo_id]))[0]))


def test_worst_first_counts_wrong_and_missed_tags(run, owner):
    items = start_review(run, owner, [owner], "worst", 100).items.all()
    mistakes = [len(set(item.proposed) ^ set(item.labelled)) for item in items]
    assert mistakes == sorted(mistakes, reverse=True)
    assert mistakes[0] > mistakes[-1]


def test_only_queues_that_the_run_can_fill_are_offered(
    signed_in, run, scans, imported, scenes, owner, finished, finish_jobs
):
    def offered(run):
        form = signed_in.get(reverse("new-review", args=[run.pk])).context["form"]
        return [value for value, _ in form.fields["order"].choices]

    assert offered(run) == ["worst", "uncertain", "suspect", "random"]
    applied = apply_model(run, imported(scenes / "photos", "photos"), owner)
    finish_jobs()
    assert offered(applied) == ["uncertain", "random"]
    assert offered(finished(scans, "paper")) == ["worst", "uncertain", "random"]
    scans.current.references.update(mask="")
    assert offered(finished(scans, "tumour")) == ["uncertain", "random"]


def test_suspected_labels_are_proposed_put_right(signed_in, run, owner):
    items = start_review(run, owner, [owner], "suspect", 5).items.all()
    assert items
    for item in items:
        page = signed_in.get(item.verdicts.get().get_absolute_url())
        assert page.text.count(">May be ") == len(set(item.proposed) ^ set(item.labelled)) > 0


def test_only_what_all_reviewers_agree_on_changes_the_labels(run, owner, pair):
    review = start_review(run, owner, pair, "uncertain", 2)
    item, waiting = review.items.all()
    dropped, disputed, *kept = item.labelled
    first, second = item.verdicts.all()
    judge_photo(first, [*map(str.upper, kept), "kite", "whale"])
    judge_photo(second, [*kept, disputed, "kite"])
    judge_photo(waiting.verdicts.first(), [])

    version = apply_corrections(review, owner).version
    assert tags_in(version, item.photo_id) == {*kept, disputed, "kite"}
    assert tags_in(version, waiting.photo_id) == set(waiting.labelled)
    assert dropped in tags_in(run.version, item.photo_id)
    assert ReviewResults(review).disputed == 1
    with pytest.raises(InputError, match="already has these labels"):
        apply_corrections(review, owner)


def test_a_random_sample_judged_by_the_labels_finds_the_runs_precision(run, owner):
    review = start_review(run, owner, [owner], "random", 100)
    for verdict in review.verdicts:
        judge_photo(verdict, verdict.item.labelled)
    given = sum(len(item.proposed) for item in review.items.all())
    right = sum((m["recall"] or 0) * m["support"] for m in run.annotation.concepts.values())
    assert ReviewResults(review).precision().share == pytest.approx(right / given)


def test_a_queue_resumes_where_it_was_left(signed_in, run, owner):
    review = start_review(run, owner, [owner], "random", 3)
    first, second, _ = review.verdicts
    assert (
        signed_in.post(first.get_absolute_url(), {"added": "a, b"}).url == second.get_absolute_url()
    )
    assert signed_in.get(review.get_absolute_url()).context["next"] == second
    assert review.verdicts.first().tags == ["a", "b"]


def test_nobody_can_write_to_anothers_verdict(signed_in, run, owner, pair):
    theirs = start_review(run, owner, pair, "random", 1).verdicts.last()
    assert signed_in.post(theirs.get_absolute_url()).status_code == 404


def test_a_blind_review_never_names_the_run(client, run, owner, pair):
    review = start_review(run, owner, pair, "random", 2, is_blind=True)
    client.force_login(pair[1])
    bulk = reverse("bulk-review", args=[review.pk])
    for url in (
        review.get_absolute_url(),
        review.verdicts.last().get_absolute_url(),
        bulk,
        "/inbox/",
    ):
        page = client.get(url)
        assert page.status_code == 200
        assert run.name not in page.text


def test_bulk_verdicts_touch_only_the_selected_photos(signed_in, run, owner):
    review = start_review(run, owner, [owner], "worst", 2)
    chosen = {"verdict": review.verdicts.first().pk, "action": "reject", "added": "kite"}
    signed_in.post(reverse("bulk-review", args=[review.pk]), chosen)
    first, second = review.verdicts
    assert set(first.tags) == set(first.item.labelled) | {"kite"}
    assert second.decided is None


def test_undecided_items_can_be_passed_on(run, owner, pair):
    review = start_review(run, owner, pair, "random", 4, is_shared_out=True)
    judge_photo(review.verdicts.first(), [])
    reassign(review, *pair, owner)
    assert [each.reviewer for each in review.verdicts] == [pair[0], *[pair[1]] * 3]


def test_an_accepted_edit_replaces_the_reference_and_keeps_its_labels(scans, finished, owner):
    review = start_review(finished(scans, "tumour"), owner, [owner], "worst", 2)
    mended, accepted = review.verdicts
    result = mended.item.result
    mask = read_volume(path_of(result.mask))
    mask = replace(mask, data=np.roll(mask.data, 1, axis=0).astype(np.uint8))
    judge_case(
        mended, "accept", save_edit(result.reference, result, mask, result.run.scoring.masks, owner)
    )
    judge_case(accepted, "accept")

    masks = dict(apply_corrections(review, owner).version.references.values_list("case", "mask"))
    new = read_volume(path_of(masks[result.reference.case_id])).data
    np.testing.assert_array_equal(new > 0, mask.data > 0)
    assert set(np.unique(new)) == set(np.unique(read_volume(result.reference.files().mask).data))
    assert masks[accepted.item.result.reference.case_id] == accepted.item.result.reference.mask


@pytest.mark.parametrize(("action", "outcome"), [("accept", "proposed"), ("reject", "labelled")])
def test_in_bulk_a_suspicion_is_accepted_or_rejected_whole(signed_in, run, owner, action, outcome):
    review = start_review(run, owner, [owner], "suspect", 48)
    assert any(set(item.labelled) - set(item.proposed) for item in review.items.all())
    chosen = {"verdict": [verdict.pk for verdict in review.verdicts], "action": action}
    signed_in.post(reverse("bulk-review", args=[review.pk]), chosen)
    assert all(set(each.tags) == set(getattr(each.item, outcome)) for each in review.verdicts)


def test_a_model_that_spells_concepts_otherwise_is_reviewed_in_the_datasets_spelling(
    run, owner, photos, finish_jobs
):
    for name in photos.photo_labels.labels.concepts:
        concepts.rename(photos, owner, [name], name.upper())
    applied = apply_model(run, Dataset.objects.get(pk=photos.pk), owner)
    finish_jobs()
    review = start_review(Run.objects.get(pk=applied.pk), owner, [owner], "random", 1)
    verdict = review.verdicts.get()
    judge_photo(verdict, verdict.item.proposed)
    assert set(review.verdicts.get().tags) == set(verdict.item.proposed) != set()

    judge_photo(verdict, [])
    assert tags_in(apply_corrections(review, owner).version, verdict.item.photo_id) == set()


def test_a_new_tag_is_one_concept_however_reviewers_type_it(run, owner, pair):
    review = start_review(run, owner, pair, "random", 2)
    for verdict, tag in zip(review.verdicts, ["Kite", "kite", "KITE", "kite."], strict=True):
        judge_photo(verdict, [*verdict.item.labelled, tag])
    labels = apply_corrections(review, owner).version.photo_labels.labels
    assert labels.concepts[:-1] == run.version.photo_labels.labels.concepts
    assert labels.tags[:, -1].sum() == 2
