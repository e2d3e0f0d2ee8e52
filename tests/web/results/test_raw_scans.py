import csv
import gzip
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.apps import apps
from django.urls import reverse
from PIL import Image

from benchmarks import degraded
from labelpond.segmentation.known_schemas import OUTLINE
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import stages
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.volume import Volume
from labelpond_web.datasets.patients import delete_patient
from labelpond_web.jobs.store import path_of, referenced_keys
from labelpond_web.results.models import CasePreparation, RunDigest
from labelpond_web.reviews.services import start_review
from labelpond_web.viewer.services import save_edit

KEPT = DrawnLesion((32, 30, 10), 18)
CASES = {
    "P1/2020-01-01": [KEPT],
    "P1/2020-03-01": [KEPT, DrawnLesion((-32, -35, 10), 14)],
    "well": [],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two visits, the second with a new lesion and a T2 that moved, and a healthy brain."""
    root = tmp_path_factory.mktemp("clinic")
    for name, lesions in CASES.items():
        scans = phantom(name, np.random.default_rng(0), lesions).scans
        (root / name).mkdir(parents=True)
        flair = scans["flair"]
        if name == "P1/2020-01-01":
            elsewhere = degraded.movement(flair, 20, 5, np.random.default_rng(1))
            flair = Volume(flair.data, elsewhere @ flair.affine)
        write_volume(flair, root / name / "flair.nii.gz")
    t2 = phantom("", np.random.default_rng(0), CASES["P1/2020-03-01"]).scans["t2"]
    movement = degraded.movement(t2, 6, 6, np.random.default_rng(0))
    write_volume(Volume(t2.data, movement @ t2.affine), root / "P1/2020-03-01/t2.nii.gz")
    return root


@pytest.fixture
def run(imported, finished, folder):
    return finished(imported(folder, "scans"), "tumour")


def layer(client, url):
    return np.frombuffer(gzip.decompress(client.get(url).content), "<u2")


def exported(client, url, table):
    return list(csv.DictReader(io.StringIO(client.get(url, {"export": f"{table}.csv"}).text)))


def test_pages_and_reviews_lead_with_the_least_confident_and_name_the_flags(signed_in, owner, run):
    page = signed_in.get(run.get_absolute_url())
    assert next(outcome.case for _, outcome in page.context["sheet"]) == "well"
    flags = [row["Flags"] for row in exported(signed_in, run.get_absolute_url(), "cases")]
    assert sorted(flags) == ["", "empty mask", "movement"]
    review = start_review(run, owner, [owner], "uncertain", 1)
    assert str(review.items.get().result) == "well"

    url = reverse("case-picture", args=[run.cases.first().pk])
    stored = np.asarray(Image.open(io.BytesIO(signed_in.get(url).getvalue())), int)
    assert np.ptp(stored, axis=2).max() > 50  # the mask is in colour
    run.cases.update(picture="")
    assert np.array_equal(Image.open(io.BytesIO(signed_in.get(url).content)), stored)


def test_visits_are_compared_and_go_with_their_patient(signed_in, owner, run):
    url = reverse("run-measurements", args=[run.pk])
    [change] = exported(signed_in, url, "visits")
    assert (change["Days"], change["New lesions"], change["Vanished"]) == ("60", "1", "0")
    assert [row["Change"] for row in exported(signed_in, url, "lesions")] == ["", "", "new"]

    first = run.cases.get(reference__case__name="P1_2020-01-01")
    asking = reverse("delete-patient", args=[run.dataset.pk])
    asked = signed_in.get(asking, {"case": first.reference.case_id}).text
    assert "2 cases: “P1_2020-01-01”, “P1_2020-03-01”" in asked
    delete_patient(first.reference.case, owner)
    assert [case.name for case in run.dataset.cases.all()] == ["well"]
    stored = [*run.cases.values_list("outcome_json"), *RunDigest.objects.values_list("digest_json")]
    assert "P1_2020" not in str(stored) + signed_in.get(url).text
    assert first.picture not in referenced_keys()
    assert CasePreparation.objects.count() == 1


def test_the_tables_measure_mended_masks(signed_in, owner, run):
    url = reverse("run-measurements", args=[run.pk])
    [before] = exported(signed_in, url, "visits")
    first, second = run.cases.first().visits
    for result, kept in ((first, 1), (first, 0), (second, 1)):  # only the latest mend counts
        mask = read_volume(path_of(result.mask))
        save_edit(result.reference, result, replace(mask, data=mask.data * kept), OUTLINE, owner)
    for page in (url, second.get_absolute_url()):
        [change] = exported(signed_in, page, "visits")
        assert (float(change["Before (ml)"]), change["New lesions"]) == (0, "2")
        assert change["Volume (ml)"] == before["Volume (ml)"]
        assert [row["Change"] for row in exported(signed_in, page, "lesions")] == ["new", "new"]
    assert [row["Mended"] for row in exported(signed_in, url, "volumes")] == ["yes", "yes", ""]
    assert signed_in.get(url, {"masks": "own"}).context["visits"].rows[0].values["new_lesions"] == 1


def test_a_visit_is_deleted_alone_and_its_neighbours_are_compared(
    signed_in, owner, imported, finished, folder, tmp_path
):
    visits = tmp_path / "visits"
    for copy, source in (("01-01", "01-01"), ("02-02", "03-01"), ("03-01", "03-01")):
        (visits / f"P1/2020-{copy}").mkdir(parents=True)
        shutil.copy(folder / f"P1/2020-{source}/flair.nii.gz", visits / f"P1/2020-{copy}")
    run = finished(imported(visits, "scans"), "tumour")
    url = reverse("run-measurements", args=[run.pk])
    first, second, third = run.cases.first().visits
    save_edit(third.reference, third, read_volume(path_of(third.mask)), OUTLINE, owner)
    assert [row["New lesions"] for row in exported(signed_in, url, "visits")] == ["1", "0"]

    deleting = reverse("delete-visit", args=[run.dataset.pk])
    assert deleting in signed_in.get(reverse("browse", args=[run.dataset.pk])).text
    asked = signed_in.get(deleting, {"case": second.reference.case_id}).context["consequences"]
    assert asked.going[0] == f"1 case: “{second}”"
    assert asked.staying[0] == f"2 other visits of this patient: “{first}”, “{third}”"
    done = signed_in.post(deleting, {"case": second.reference.case_id}, follow=True)
    assert "The visit has been deleted." in done.text
    [change] = exported(signed_in, url, "visits")
    assert (change["Days"], change["New lesions"], change["Vanished"]) == ("60", "1", "0")
    signed_in.post(deleting, {"case": first.reference.case_id})
    assert [str(each) for each in run.cases.all()] == ["P1_2020-03-01"]
    assert signed_in.get(third.get_absolute_url()).context["visits"] == []
    stored = str([list(model._base_manager.values_list()) for model in apps.get_models()])
    assert not re.search("2020-01-01|2020-02-02", stored)


def test_the_viewer_gets_the_contrasts_and_visits_aligned(signed_in, run):
    page = signed_in.get(run.cases.get(reference__case__name="P1_2020-03-01").get_absolute_url())
    assert "movement</span>" in page.text
    scene = page.context["scene"]
    t2 = phantom("", np.random.default_rng(0), CASES["P1/2020-03-01"]).scans["t2"].data
    assert (
        np.corrcoef(layer(signed_in, scene["scans"]["t2"]), t2[::-1, ::-1].ravel("F"))[0, 1] > 0.99
    )
    assert "flair, previous visit" in scene["scans"]
    [outline] = scene["outlines"]
    before, now = layer(signed_in, outline["url"]), layer(signed_in, scene["rows"][0]["mask"])
    assert np.mean(now[before > 0] > 0) > 0.9

    stranger = run.cases.get(reference__case__name="well")
    url = reverse("layer", args=[page.context["result"].reference_id, "visit-scan", stranger.pk])
    assert signed_in.get(url, {"grid": "flair"}).status_code == 404


def test_a_second_run_prepares_nothing_again(run, finished, monkeypatch):
    monkeypatch.setattr(stages, "find_preparation", lambda *_: pytest.fail("It was stored."))
    again = finished(run.dataset, "tumour")
    assert [each.mask for each in again.cases.all()] == [each.mask for each in run.cases.all()]


def test_an_uploaded_brain_mask_is_used_and_outlined(signed_in, imported, finished, tmp_path):
    flair = phantom("p", np.random.default_rng(0), [KEPT]).scans["flair"]
    left = Volume(((flair.data > 0) & (np.arange(84) < 42)[:, None, None]).view("u1"), flair.affine)
    (tmp_path / "p").mkdir()
    write_volume(flair, tmp_path / "p/p_flair.nii.gz")
    write_volume(left, tmp_path / "p/p_brain_mask.nii.gz")
    result = finished(imported(tmp_path / "p", "scans"), "tumour").cases.get()
    assert result.outcome.brain_ml == pytest.approx(left.data.sum() * 8 / 1000)
    scene = signed_in.get(result.get_absolute_url()).context["scene"]
    assert list(scene["scans"]) == ["flair"]
    shown = layer(signed_in, scene["outlines"][0]["url"])
    assert np.array_equal(shown, left.data[::-1, ::-1].ravel("F"))


def test_glioma_is_preselected_only_where_every_case_has_a_t1ce(signed_in, scans, imported, folder):
    datasets = (scans, imported(folder, "scans"))
    pages = (signed_in.get(reverse("launch", args=[dataset.pk])) for dataset in datasets)
    assert [page.context["form"].preset for page in pages] == ["glioma", "tumour"]
