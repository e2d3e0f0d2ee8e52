from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from labelpond.segmentation.reading import read_volume, write_volume
from labelpond_web.comparisons.models import MaskImport
from labelpond_web.comparisons.services.rescoring import rescore_together
from labelpond_web.datasets.masks import adopt
from labelpond_web.datasets.patients import delete_patient
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, State
from labelpond_web.jobs.store import path_of


@pytest.fixture
def theirs(scans, tmp_path, zip_of, uploaded):
    """An import of the first case's reference with 10 added to each label, and a stray file."""
    reference, folder = scans.current.references.first(), tmp_path / "theirs"
    folder.mkdir()
    mask = read_volume(path_of(reference.mask))
    for name in (reference.case.name, "nobody"):
        shifted = replace(mask, data=np.where(mask.data, mask.data + 10, 0))
        write_volume(shifted, folder / f"{name}.nii.gz")
    uploaded(scans, zip_of(folder).read_bytes())
    imported = MaskImport.objects.get()
    assert imported.job.is_done, imported.job.error
    return imported


@pytest.fixture
def outside(theirs, signed_in, finish_jobs):
    """The run that the import becomes with the mapping that its preview suggests."""
    preview = signed_in.get(theirs.get_absolute_url())
    fields = [label["field"] for label in preview.context["labels"]]
    assert [field.value() for field in fields] == [int(field.name) - 10 for field in fields]
    assert "1 case has a reference but no usable mask" in preview.text
    assert "nobody.nii.gz" in preview.text
    signed_in.post(theirs.get_absolute_url(), {field.name: field.value() for field in fields})
    finish_jobs()
    theirs.refresh_from_db()
    assert theirs.run.job.is_done, theirs.run.job.error
    return theirs.run


def test_imported_masks_are_relabelled_scored_and_compared(
    scans, outside, finished, compared, signed_in
):
    found, missed = outside.cases.all()
    assert (found.headline["dice"], missed.headline["dice"]) == (1, 0)
    assert np.array_equal(*(read_volume(path_of(x.mask)).data for x in (found, found.reference)))
    assert signed_in.get(outside.get_absolute_url()).status_code == 200

    ours = finished(scans, "tumour")
    page = compared(outside, ours)
    estimate = page.context["comparison"].differences[ours].estimate
    assert estimate == pytest.approx(ours.metrics["dice"] - 0.5)
    assert "too few cases" in page.text
    assert "no mask for 1 of 2 cases" in page.text
    link = page.context["scatter"]["data"][1]["customdata"][0]
    assert link == f"{ours.cases.first().get_absolute_url()}?against={found.pk}"
    report = signed_in.get(reverse("run-report", args=[ours.pk]))
    for each in (report, compared(outside, ours, route="comparison-report")):
        assert "For research use only" in each.text


def test_a_discarded_import_leaves_nothing(theirs, signed_in, finish_jobs):
    stored = path_of(theirs.masks.get().content)
    assert signed_in.post(theirs.get_absolute_url(), {}).context["labels"][0]["field"].errors
    signed_in.post(reverse("discard-masks", args=[theirs.pk]))
    finish_jobs()
    assert not stored.exists()


def test_rescoring_on_new_masks_keeps_failed_cases_as_misses(
    scans, outside, owner, finished, compared, signed_in, finish_jobs
):
    old, first = finished(scans, "tumour"), scans.current.references.first()
    ours = old.cases.first()
    adopt(scans, owner, {first.case_id: ours.mask}, "Corrected")
    signed_in.post(reverse("rescore", args=[old.pk]))
    finish_jobs()
    new = old.derived.get()
    assert (new.cases.first().mask, new.cases.first().headline["dice"]) == (ours.mask, 1)
    assert "different reference masks" in compared(outside, new).text

    url = reverse("rescore-together", args=[scans.pk])
    target = signed_in.post(url, {"run": [outside.pk, new.pk]}).url
    finish_jobs()
    comparison = signed_in.get(target).context["comparison"]
    assert list(comparison.values[outside.derived.get()].values()) == [ours.headline["dice"], 0]


def test_an_archive_with_no_mask_of_any_case_is_refused(scans, scenes, zip_of, uploaded):
    uploaded(scans, zip_of(scenes).read_bytes())
    assert "No mask is named after a case" in MaskImport.objects.get().job.error


def test_a_deleted_patient_leaves_a_comparison_that_was_open(scans, owner, finished, compared):
    runs, case = (finished(scans, "paper"), finished(scans, "tumour")), scans.cases.first()
    assert case.name in compared(*runs).text
    delete_patient(case, owner)
    assert case.name not in compared(*runs).text


def test_steps_that_a_restore_sends_back_to_their_start_finish(
    scans, theirs, outside, owner, finished, finish_jobs
):
    rescored, _ = rescore_together([outside, finished(scans, "paper")], owner)
    finish_jobs()
    for job_id in (outside.job_id, rescored.job_id, theirs.job_id):
        Job.objects.filter(pk=job_id).update(state=State.RUNNING)
        lifecycle.start_over(job_id)
    finish_jobs()
    for run in scans.runs.all():
        assert (run.job.state, run.job.error, run.cases.count()) == (State.DONE, "", 2)
    assert "Upload the file again." in Job.objects.get(pk=theirs.job_id).error
