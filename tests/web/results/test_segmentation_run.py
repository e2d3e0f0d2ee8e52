import io
import shutil
from zipfile import ZipFile

import numpy as np
import pytest
from django.urls import reverse

from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.trained.model import SEEN
from labelpond.segmentation.phantoms import phantom
from labelpond.segmentation.reading import write_volume
from labelpond.segmentation.schema import Region
from labelpond_web.datasets.masks import change_schema
from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.store import path_of
from labelpond_web.results.steps import segmentation as steps
from labelpond_web.runs.services import apply_model


def test_a_crashed_case_counts_as_a_miss_until_a_retry(
    signed_in, scans, finished, finish_jobs, monkeypatch
):
    run_case = steps.run_case

    def crash_on_the_first(files, *arguments, **options):
        if files.name == "phantom_01":
            raise ZeroDivisionError("division by zero")
        return run_case(files, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(steps, "run_case", crash_on_the_first)
        run = finished(scans, "tumour")
    failed, fine = run.cases.all()
    assert run.metrics["dice"] == pytest.approx(fine.headline["dice"] / 2)
    assert "ZeroDivisionError" in signed_in.get(run.get_absolute_url()).text
    assert signed_in.get(failed.get_absolute_url()).status_code == 200

    lifecycle.retry(run.job_id)
    finish_jobs()
    run.refresh_from_db()
    assert run.metrics["dice"] > 0.8


def test_training_cross_validates_and_its_model_applies_elsewhere(
    signed_in, owner, imported, finished, finish_jobs, phantoms, tmp_path
):
    folder = shutil.copytree(phantoms, tmp_path / "partly labelled")
    (folder / "new").mkdir()
    scan = phantom("new", np.random.default_rng(9)).scans["flair"]
    write_volume(scan, folder / "new" / "new_flair.nii.gz")
    run = finished(imported(folder, "scans"), "trained", trees=30, samples=8000, contrasts="flair")
    folds = {str(result): result.outcome.fold for result in run.cases.all()}
    assert (folds.pop("new"), set(folds.values())) == (None, {1, 2})
    assert all(result.mask and result.probability for result in run.cases.all())
    assert not any(result.outcome.notes for result in run.cases.all())
    assert run.metrics["dice"] > 0.7

    page = signed_in.get(run.get_absolute_url(), {"region": "tumour core", "metrics": "all"})
    shown = {row.values["case"]: row.values.get("jaccard") for row in page.context["table"].rows}
    first = run.cases.get(reference__case__name="phantom_01")
    assert shown["phantom_01"] == first.outcome.metrics["tumour core"]["jaccard"]
    assert "95% from" in signed_in.get(run.get_absolute_url(), {"export": "summary.csv"}).text
    packed = ZipFile(io.BytesIO(signed_in.get(reverse("run-masks", args=[run.pk])).getvalue()))
    assert packed.read("masks/phantom_01.nii.gz") == path_of(first.mask).read_bytes()
    download = signed_in.get(reverse("segmentation-model", args=[run.pk]))
    assert download.getvalue() == path_of(run.model).read_bytes()

    other = imported(phantoms / "phantom_01", "scans")
    change_schema(other, owner, BRATS.with_regions([Region("oedema", (2,))]))
    applied = apply_model(run, other, owner)
    finish_jobs()
    outcome = applied.cases.get().outcome
    assert (list(outcome.metrics), outcome.notes) == (["oedema"], [SEEN])


def test_a_fit_that_did_not_converge_shows_on_the_runs_page(signed_in, scans, finished):
    run = finished(scans, "paper", **{"em.iterations": 1, "sfla.learning": 0, "classes": 4})
    assert "did not converge" in signed_in.get(run.get_absolute_url()).text


def test_a_case_opened_from_a_regions_tab_shows_that_region(signed_in, scans, finished):
    run = finished(scans, "glioma")
    [*_, (region, tab)] = signed_in.get(run.get_absolute_url()).context["regions"]
    row = signed_in.get(run.get_absolute_url() + tab).context["table"].rows[0]
    page = signed_in.get(row.url)
    assert f"figures are for {region}" in page.text
    assert page.context["figures"][0][1] == row.values["dice"] != run.cases.first().headline["dice"]
