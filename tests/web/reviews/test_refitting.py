import numpy as np
from django.urls import reverse

from labelpond.segmentation.known_schemas import BRATS, OUTLINE
from labelpond.segmentation.phantoms import phantom, write_phantoms
from labelpond.segmentation.reading import write_volume
from labelpond_web.datasets.masks import change_schema
from labelpond_web.reviews.queues.corrections import plan_corrections
from labelpond_web.reviews.services import judge_case, start_review
from labelpond_web.runs.models import Run

QUICK = [("folds", "2"), ("trees", "10"), ("samples", "5000"), ("contrasts", "flair")]


def test_one_button_learns_from_accepted_masks_and_queues_the_rest(
    imported, finished, owner, signed_in, finish_jobs, tmp_path
):
    write_phantoms(folder := tmp_path / "unlabelled", count=3)
    for path in folder.glob("*/*"):
        if "flair" not in path.name:
            path.unlink()
    scans = imported(folder, "scans")
    review = start_review(finished(scans, "tumour"), owner, [owner], "random", 2)
    first, second = review.verdicts
    url = reverse("refit", args=[review.pk])
    judge_case(first, "accept")
    refused = signed_in.post(url, follow=True)
    assert (refused.context["review"], "two patients" in refused.text) == (review, True)
    assert scans.versions.count() == 1

    judge_case(second, "accept")
    Run.objects.update(preset="trained", changes=QUICK)  # a refit keeps such a run's settings
    assert signed_in.post(url).status_code == 302
    finish_jobs()
    run = scans.runs.first()
    assert (run.job.is_done, run.version.schema, bool(run.model)) == (True, OUTLINE, True)
    [verdict] = run.reviews.get().verdicts
    assert (verdict.reviewer, verdict.item.result.reference.mask) == (owner, "")
    assert verdict.item.result.mask

    change_schema(scans, owner, BRATS)
    judge_case(verdict, "accept")
    planned = plan_corrections(verdict.item.review)[1]
    assert (planned.offers, len(planned.unfit)) == ({}, 1)  # an outline is no necrosis


def test_an_accepted_empty_mask_is_not_enough_to_refit(
    imported, finished, owner, signed_in, tmp_path
):
    write_phantoms(folder := tmp_path / "unlabelled", count=1)
    for path in folder.glob("*/*"):
        if "flair" not in path.name:
            path.unlink()
    healthy = phantom("well", np.random.default_rng(0), []).scans["flair"]
    (folder / "well").mkdir()
    write_volume(healthy, folder / "well/flair.nii.gz")
    scans = imported(folder, "scans")
    review = start_review(finished(scans, "tumour"), owner, [owner], "random", 2)
    for verdict in review.verdicts:
        judge_case(verdict, "accept")
    assert len(plan_corrections(review)[1].offers) == 2
    assert "not empty" in signed_in.post(reverse("refit", args=[review.pk]), follow=True).text
    assert (scans.versions.count(), scans.runs.count()) == (1, 1)
