import csv
import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from labelpond.annotation.descriptors.cedd import Cedd
from labelpond.annotation.model import Model
from labelpond_web.datasets.models import Dataset
from labelpond_web.results.annotation.suspects import suspected_labels
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.services import apply_model
from tests.uploading import upload_archive


@pytest.fixture
def library(imported, scenes, tmp_path):
    """The same photos, with no labels."""
    ignore = shutil.ignore_patterns("*.csv")
    return imported(shutil.copytree(scenes, tmp_path / "library", ignore=ignore), "photos")


@pytest.fixture
def applied(owner, finish_jobs):
    def apply(source, dataset):
        run = apply_model(source, dataset, owner)
        finish_jobs()
        run.refresh_from_db()
        assert run.job.is_done, run.job.error
        return run

    return apply


def scores_by_path(run):
    tagging, paths = Tagging(run), dict(run.dataset.photos.values_list("pk", "path"))
    rows = zip(tagging.photo_ids, tagging.prediction.scores.tolist(), strict=True)
    return {paths[pk].rpartition("/")[2]: scores for pk, scores in rows}


def test_an_applied_model_gives_the_same_scores_and_describes_nothing_twice(
    signed_in, photos, library, finished, applied, monkeypatch
):
    source = finished(photos, "patsi-cedd")
    monkeypatch.setattr(Cedd, "describe", lambda *_: pytest.fail("described again"))
    run = applied(source, library)
    assert len(scores_by_path(run)) == library.photos.count()
    assert scores_by_path(source).items() <= scores_by_path(run).items()
    assert signed_in.get(run.get_absolute_url()).status_code == 200
    [(_, tiles)] = signed_in.get(Tagging(run).photo_url(0)).context["galleries"]
    assert all(tile.photo.dataset == photos and tile.badges for tile in tiles)


def test_when_a_library_grows_only_the_new_photo_is_described(
    signed_in, photos, library, owner, finished, applied, finish_jobs, zip_of, tmp_path, monkeypatch
):
    source = finished(photos, "patsi-cedd")
    first = applied(source, library)
    (tmp_path / "more").mkdir()
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "more/new.png")
    upload_archive(library.project, owner, zip_of(tmp_path / "more"), library, "more.zip")
    finish_jobs()
    assert "has gained 1 photo since" in signed_in.get(first.get_absolute_url()).text
    calls, describe = [], Cedd.describe
    monkeypatch.setattr(Cedd, "describe", lambda *given: calls.append(1) or describe(*given))
    second = applied(source, Dataset.objects.get(pk=library.pk))
    assert scores_by_path(second).keys() - scores_by_path(first).keys() == {"new.png"}
    assert len(calls) == 1


def test_zero_shot_tags_a_library_after_fetching_weights(
    signed_in, library, finished, monkeypatch, tmp_path
):
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "no-weights-yet"))
    run = finished(library, "zero-shot", concepts="sun,tree")
    tagging = Tagging(run)
    assert tagging.prediction.scores.shape == (library.photos.count(), 2)
    assert "Fetching pretrained weights" in run.timings()
    for url in (run.get_absolute_url(), tagging.photo_url(0), tagging.concept_url(1)):
        assert signed_in.get(url).status_code == 200


def test_a_dataset_of_training_photos_alone_gives_a_model(
    signed_in, project, owner, scenes, zip_of, finish_jobs, finished
):
    upload_archive(project, owner, zip_of(scenes), labels={"split": "seeded"}, test_share=0)
    finish_jobs()
    run = finished(photos := project.datasets.get(), "fast")
    assert len(Tagging(run).training_ids) == photos.photos.count()
    assert "The model is ready" in signed_in.get(run.get_absolute_url()).text


def test_downloads_hold_what_the_page_shows(signed_in, photos, finished, finish_jobs, tmp_path):
    run = finished(photos, "patsi-cedd")

    def download(kind):
        url = f"/runs/{run.pk}/files/{kind}/"
        assert "Progress" in signed_in.get(url, follow=True).text
        finish_jobs()
        return signed_in.get(url).getvalue()

    tagging = Tagging(run)
    tags = [tagging.given_tags(row) for row in range(len(tagging.photo_ids))]
    _, *scores = csv.reader(io.StringIO(download("scores").decode()))
    assert np.array_equal(np.array(scores)[:, 1:].astype("f4"), tagging.prediction.scores)
    _, *rows = csv.reader(io.StringIO(download("tags").decode()))
    assert [listed for _, listed in rows] == list(map(",".join, tags))
    sidecars = zipfile.ZipFile(io.BytesIO(download("sidecars")))
    assert sidecars.namelist() == [f"{path}.xmp" for path, listed in rows if listed]
    (tmp_path / "model").write_bytes(signed_in.get(f"/runs/{run.pk}/tagging-model/").getvalue())
    assert Model.load(tmp_path / "model").concepts == tagging.prediction.concepts
    assert signed_in.get(f"/runs/{run.pk}/files/other/").status_code == 404


def test_photos_with_sidecars_get_a_command_in_place_of_a_zip(signed_in, photos, finished):
    run = finished(photos, "patsi-cedd")
    Dataset.objects.filter(pk=photos.pk).update(has_sidecars=True)
    page = signed_in.get(f"/runs/{run.pk}/files/short-sidecars/").text
    assert "-tags.csv --xmp-name photo.xmp</code>" in page
    assert f"/runs/{run.pk}/files/tags/" in page
    assert not run.exports.exists()


def test_the_surface_marks_the_chosen_cell(signed_in, photos, finished):
    run = finished(photos, "patsi-cedd")
    surface, chosen = signed_in.get(f"/runs/{run.pk}/tuning/").context["surface"]["data"]
    assert np.shape(surface["z"]) == (len(surface["y"]), len(surface["x"]))
    assert (chosen["x"], chosen["y"]) == ([run.annotation.tuned["k"]], [run.annotation.tuned["t"]])


def test_multi_patsi_shows_each_members_trust_and_neighbours(signed_in, photos, finished):
    tagging = Tagging(finished(photos, "multi-patsi"))
    trust = tagging.result.details["trust"]
    [shown] = signed_in.get(f"/runs/{tagging.run.pk}/tuning/").context["trust"]["data"]
    member, concept = (
        trust["members"].index(shown["y"][1]),
        tagging.prediction.concepts.index(shown["x"][2]),
    )
    assert shown["z"][1][2] == pytest.approx(trust["weights"][member][concept], abs=1e-3)
    galleries = signed_in.get(tagging.photo_url(0)).context["galleries"]
    assert [title for title, _ in galleries] == trust["members"]


def test_suspected_labels_agree_with_the_labels_and_their_evidence(signed_in, photos, finished):
    run = finished(photos, "patsi-cedd")
    suspects = suspected_labels(Tagging(run))
    shown = signed_in.get(f"/runs/{run.pk}/suspects/").context["shown"]
    assert shown
    assert [suspect for suspect, _ in shown] == suspects[: len(shown)]
    for (suspect, tiles), tagged in zip(
        shown, Tagging(run).model.fit.suspects.tagged, strict=False
    ):
        labelled = [suspect.concept in dict(tile.badges) for tile in tiles]
        assert labelled == [suspect.given, *tagged][: len(tiles)]
