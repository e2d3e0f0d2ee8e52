"""A review's corrections merge with whatever else has changed, and apply once."""

from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond.segmentation.reading import read_volume
from labelpond_web.comparisons.services.rescoring import rescore
from labelpond_web.datasets import concepts, labelling, masks, undoing
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.scoring import NO_VALIDATION
from labelpond_web.reviews.models import Item
from labelpond_web.reviews.queues.corrections import apply_corrections
from labelpond_web.reviews.services import judge_case, judge_photo, start_review
from labelpond_web.runs.services import apply_model
from labelpond_web.viewer.services import save_edit
from tests.uploading import upload_archive


def tags_now(item):
    known = item.photo.dataset.photo_labels
    return set(known.labels.tags_of(*known.rows_of([item.photo_id])))


def in_bulk(client, review, action):
    chosen = {"verdict": [verdict.pk for verdict in review.verdicts], "action": action}
    client.post(reverse("bulk-review", args=[review.pk]), chosen)


def test_a_removal_follows_a_concept_that_was_renamed_meanwhile(run, owner, finish_jobs):
    review = start_review(run, owner, [owner], "worst", 1)
    verdict = review.verdicts.get()
    removed, *kept = verdict.item.labelled
    judge_photo(verdict, kept)
    concepts.rename(run.dataset, owner, [removed], "renamed")
    rescored = rescore(run, owner)
    version = apply_corrections(review, owner).version
    assert tags_now(verdict.item) == set(kept)
    assert removed not in version.photo_labels.labels.concepts
    finish_jobs()
    rescored.refresh_from_db()
    assert rescored.metrics == run.metrics


def test_a_review_shows_corrections_and_yields_to_later_ones(run, owner):
    photo_id = start_review(run, owner, [owner], "worst", 1).items.get().photo_id
    kite, whale = (concepts.add(run.dataset, owner, name) for name in ("kite", "whale"))
    labelling.answer(run.dataset, owner, kite, {photo_id: Answer.YES})
    review = start_review(run, owner, [owner], "worst", 1)
    verdict = review.verdicts.get()
    assert "kite" in verdict.item.labelled
    judge_photo(verdict, [*verdict.item.labelled, "whale", "eel"])
    labelling.answer(run.dataset, owner, whale, {photo_id: Answer.NO})
    change = apply_corrections(review, owner)
    assert tags_now(verdict.item) == {*verdict.item.labelled, "eel"}

    undoing.undo(change, owner)
    apply_corrections(review, owner)
    judge_photo(verdict, verdict.item.labelled)
    apply_corrections(review, owner)
    assert tags_now(verdict.item) == set(verdict.item.labelled)


def test_rejecting_in_bulk_deletes_no_label(signed_in, run, owner):
    review = start_review(run, owner, [owner], "worst", 48)
    assert any(set(item.proposed) & set(item.labelled) for item in review.items.all())
    in_bulk(signed_in, review, "reject")
    with pytest.raises(InputError, match="already has these labels"):
        apply_corrections(review, owner)


def test_accepted_proposals_deny_nothing_and_measure_nothing(
    signed_in, run, owner, project, scenes, zip_of, finish_jobs, finished
):
    sent = upload_archive(project, owner, zip_of(scenes), labels={"source": "none"})
    finish_jobs()
    library = project.datasets.get(imports=sent)
    applied = apply_model(run, library, owner)
    finish_jobs()
    applied.refresh_from_db()
    review = start_review(applied, owner, [owner], "random", 25, seed=0)
    in_bulk(signed_in, review, "accept")
    labels = apply_corrections(review, owner).version.photo_labels.labels
    assert set(np.unique(labels.answers())) == {Answer.UNKNOWN, Answer.YES}
    fitted = finished(library, "classic")
    assert (fitted.metrics, fitted.validation) == ({}, {})
    assert NO_VALIDATION in fitted.annotation.notes


def test_a_reviews_page_reads_only_the_items_that_it_shows(signed_in, run, owner, monkeypatch):
    review = start_review(run, owner, [owner], "random", 1)
    item = review.items.get()
    copies = (Item(review=review, photo=item.photo, labelled=[], proposed=["a"]) for _ in range(99))
    for copy in Item.objects.bulk_create(copies):
        copy.verdicts.create(reviewer=owner, decided=review.created, tags=["a"])
    signed_in.get(review.get_absolute_url())
    made, from_db = [], Item.from_db
    monkeypatch.setattr(Item, "from_db", lambda *row: made.append(1) or from_db(*row))
    with CaptureQueriesContext(connection) as queries:
        page = signed_in.get(review.get_absolute_url())
    assert (page.context["changes"], len(made)) == (99, 25)
    assert len(queries) < 40


def test_a_disputed_mask_waits_for_an_editor_and_applies_once(
    signed_in, scans, finished, owner, member
):
    reviewers = [member(role) for role in (Role.REVIEWER, Role.EDITOR)]
    review = start_review(finished(scans, "tumour"), owner, reviewers, "worst", 1)
    mender, other = review.verdicts
    result = mender.item.result
    mask = read_volume(path_of(result.mask))
    mask = replace(mask, data=np.roll(mask.data, 1, axis=0).astype(np.uint8))
    edit = save_edit(result.reference, result, mask, result.run.scoring.masks, mender.reviewer)
    judge_case(mender, "accept", edit)
    judge_case(other, "accept")
    with pytest.raises(InputError, match="already has these masks"):
        apply_corrections(review, owner)

    url = reverse("review-item", args=[mender.item_id])
    assert url in signed_in.get(review.get_absolute_url()).text
    assert "Show their edit" in signed_in.get(url).text
    signed_in.post(url, {"verdict": mender.pk})
    preview = signed_in.get(reverse("apply-corrections", args=[review.pk]))
    assert preview.context["effects"] == [("Masks changed", 1)]
    apply_corrections(review, owner)
    improved = masks.adopt(scans, owner, {result.reference.case_id: result.mask}, "Improved")
    with pytest.raises(InputError, match="already has these masks"):
        apply_corrections(review, owner)
    assert scans.changes.last() == improved
