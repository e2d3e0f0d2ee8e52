import shutil

import pytest
from django.urls import reverse

from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing.imports import start_from_folder
from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import store


@pytest.fixture
def allowed(tmp_path, monkeypatch, picture):
    for seed, path in enumerate(["shared/a.jpg", "shared/b.jpg", "shared/c.jpg", "shared2/x.jpg"]):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(picture(seed))
    monkeypatch.setenv("LABELPOND_FOLDERS", str(tmp_path / "shared"))
    return tmp_path / "shared"


@pytest.fixture
def indexed(project, owner, finish_jobs):
    def index(folder, dataset=None):
        imported = start_from_folder(project, owner, str(folder), Choices(preview=False), dataset)
        finish_jobs()
        return Dataset.objects.get(imports=imported)

    return index


def test_photos_stay_where_they_are_and_outlive_their_dataset(
    signed_in, allowed, indexed, finish_jobs
):
    dataset = indexed(allowed)
    photo = dataset.photos.get(path="a.jpg")
    assert photo.file().path == allowed / "a.jpg"
    assert sha256_of(allowed / "a.jpg") not in set(store.stored_keys())
    assert signed_in.get(photo.get_absolute_url()).getvalue() == (allowed / "a.jpg").read_bytes()
    delete(dataset)
    finish_jobs()
    assert len(list(allowed.iterdir())) == 3


def test_nifti_scans_stay_where_they_are_and_give_the_same_run(
    allowed, indexed, phantoms, scans, finished
):
    dataset = indexed(shutil.copytree(phantoms, allowed / "brains"))
    files = dataset.current.references.first().files()
    assert all(path.is_relative_to(allowed) for path in files.scans.values())
    assert finished(dataset, "paper").metrics["dice"] == finished(scans, "paper").metrics["dice"]


@pytest.mark.parametrize(
    "path", ["{}/..", "{}2", "{}/../shared2", "{}/out", "{}/a.jpg", "shared", ""]
)
def test_no_other_folder_can_be_named(signed_in, project, allowed, path):
    (allowed / "out").symlink_to(allowed.with_name("shared2"))
    page = signed_in.post(reverse("upload", args=[project.pk]), {"folder": path.format(allowed)})
    assert "not a folder within" in page.text
    assert not Import.objects.exists()


def test_links_are_followed_only_within_the_allowed_folders(allowed, indexed, tags_of):
    (allowed / "out").symlink_to(allowed.with_name("shared2"))
    (allowed / "out.jpg").symlink_to(allowed.with_name("shared2") / "x.jpg")
    (allowed / "loop").symlink_to(allowed)
    (allowed / "in.jpg").symlink_to(allowed / "a.jpg")
    dataset = indexed(allowed)
    assert list(tags_of(dataset.current)) == ["a.jpg", "b.jpg", "c.jpg", "in.jpg"]
    skipped = dataset.imports.get().problems.filter(finding="skipped")
    assert {problem.path for problem in skipped} == {"out", "out.jpg"}


def test_the_sites_own_data_is_never_allowed(allowed, indexed, home, monkeypatch):
    monkeypatch.setenv("LABELPOND_FOLDERS", str(home.parent))
    with pytest.raises(InputError, match="not a folder within"):
        indexed(home)


def test_changed_and_missing_files_are_reported_and_indexing_again_mends_it(
    signed_in, allowed, indexed, picture, tags_of
):
    dataset = indexed(allowed)
    a, b, c = dataset.photos.order_by("path")
    (allowed / "a.jpg").write_bytes(picture(9))
    (allowed / "b.jpg").unlink()
    with pytest.raises(InputError, match=r"a\.jpg has changed"):
        a.file()
    with pytest.raises(InputError, match=r"b\.jpg is missing"):
        b.file()
    thumbnail = store.path_of(a.thumbnail).read_bytes()
    assert signed_in.get(a.get_absolute_url()).getvalue() == thumbnail

    dataset = indexed(allowed, dataset)
    assert list(tags_of(dataset.current)) == ["a.jpg", "c.jpg"]
    new_a, same_c = dataset.current.photo_labels.photo_ids
    assert dataset.photos.get(pk=new_a).content == sha256_of(allowed / "a.jpg")
    assert same_c == c.pk
    assert {problem.path for problem in dataset.imports.last().problems.all()} == {"a.jpg", "b.jpg"}
