import shutil
from datetime import timedelta

import nibabel
import pytest
from django.urls import reverse
from PIL import Image

from labelpond.annotation.labels import Answer
from labelpond_web.datasets import labelling
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing.imports import start_from_folder
from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.sweep import sweep
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.watching import services
from labelpond_web.watching.models import Watch


@pytest.fixture
def drop(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPOND_FOLDERS", str(tmp_path / "served"))
    (folder := tmp_path / "served" / "drop").mkdir(parents=True)
    return folder


@pytest.fixture
def minutes_pass(finish_jobs):
    def wait(minutes):
        for _ in range(minutes):
            watch = Watch.objects.get()
            since = watch.listing_since and watch.listing_since - timedelta(minutes=1)
            Watch.objects.update(checked=None, listing_since=since)
            sweep()
            finish_jobs()
        return Watch.objects.get()

    return wait


def new_photo(scenes, path):
    path.parent.mkdir(exist_ok=True)
    photo = sorted(scenes.rglob("*.jpg"))[int(path.stem)]
    Image.open(photo).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)


def test_a_watchs_model_is_named_with_its_dataset_and_before_its_deletion(
    drop, photos, signed_in, finished
):
    source = finished(photos, "frequency")
    url = reverse("watch-folder", args=[photos.pk])
    assert f">frequency on {photos}<" in signed_in.get(url).text
    asked = reverse("delete-run", args=[source.pk])
    assert "watched folder" not in signed_in.get(asked).text
    signed_in.post(url, {"folder": drop, "source": source.pk, "review_size": 2})
    assert f"watched folder of “{photos}”" in signed_in.get(asked).text


def test_new_photos_are_tagged_and_reviewed_and_corrections_stay(
    drop, scenes, project, owner, signed_in, finished, finish_jobs, minutes_pass
):
    shutil.copytree(scenes, drop, dirs_exist_ok=True)
    start_from_folder(project, owner, str(drop), Choices(preview=False))
    finish_jobs()
    source = finished(dataset := Dataset.objects.get(), "patsi-cedd")
    known = dataset.photo_labels
    row, column = (int(each[0]) for each in known.labels.yes.nonzero())
    photo, concept = int(known.photo_ids[row]), known.concept_ids[column]
    labelling.answer(dataset, owner, concept, {photo: Answer.NO})
    fields = {"folder": drop, "source": source.pk, "reviewers": [owner.pk], "review_size": 2}
    signed_in.post(reverse("watch-folder", args=[dataset.pk]), fields)
    assert minutes_pass(4).error == ""
    assert dataset.runs.count() == 1

    for number in range(3):
        new_photo(scenes, drop / f"{number}.jpg")
    assert minutes_pass(5).error == ""
    run, new = dataset.runs.first(), dataset.photos.filter(path__in=["0.jpg", "1.jpg", "2.jpg"])
    assert sorted(Tagging(run).photo_ids) == sorted(new.values_list("pk", flat=True))
    assert run.reviews.get().verdicts.filter(reviewer=owner, item__photo__in=new).count() == 2
    now = Dataset.objects.get().photo_labels
    assert now.labels.answers([now.column_of(concept)])[now.rows_of([photo]), 0] == Answer.NO


def test_a_file_that_is_still_growing_waits_and_folders_are_no_tags(
    drop, scenes, photos, owner, minutes_pass
):
    services.start(photos, owner, str(drop), None, [], 20)
    new_photo(scenes, drop / "monday" / "1.jpg")
    new_photo(scenes, path := drop / "tuesday" / "2.jpg")
    whole, concepts = path.read_bytes(), photos.photo_labels.labels.concepts
    for size in (100, 200, 300, len(whole)):
        path.write_bytes(whole[:size])
        minutes_pass(1)
        assert photos.imports.count() == 1
    minutes_pass(2)
    now = Dataset.objects.get().photo_labels
    assert (len(now.photo_ids), now.labels.concepts) == (62, concepts)


def test_only_the_new_scans_are_segmented(drop, scans, phantoms, owner, finished, minutes_pass):
    source = finished(scans, "trained", folds=2, trees=10, samples=5000, contrasts="flair")
    services.start(scans, owner, str(drop), source, [owner], 5)
    image = nibabel.load(phantoms / "phantom_01" / "phantom_01_flair.nii.gz")
    nibabel.save(image.slicer[1:], drop / "later_flair.nii.gz")
    assert minutes_pass(5).error == ""
    [item] = scans.runs.first().reviews.get().items.all()
    assert [str(each) for each in scans.runs.first().cases.all()] == [str(item)] == ["later"]


def test_a_watch_stops_with_its_editors_role_and_says_so(drop, photos, member, minutes_pass):
    editor = member(Role.EDITOR)
    services.start(photos, editor, str(drop), None, [], 20)
    editor.memberships.update(role=Role.VIEWER)
    assert "no longer an editor" in minutes_pass(1).error


def test_a_folder_that_is_not_allowed_is_refused(drop, photos, signed_in, tmp_path):
    fields = {"folder": tmp_path, "review_size": 2}
    page = signed_in.post(reverse("watch-folder", args=[photos.pk]), fields)
    assert "not a folder within" in page.text
    assert not Watch.objects.exists()
