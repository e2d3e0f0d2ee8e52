import csv
import io
import json
from zipfile import ZipFile

import nibabel
import numpy as np
import pytest
from django.test import Client
from django.urls import reverse

from labelpond.annotation.exporting import EXPORT_FORMATS
from labelpond.annotation.labels import Answer
from labelpond_web.datasets import concepts, labelling
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.projects.accounts import create_token

TABLE = """image,labels,split,site
x/a.jpg,"animal|bird|crane;=sum, é",train,north
x/b.jpg,machine|crane,train,south
c.jpg,animal|bird|crane,test,north
"""


@pytest.fixture
def by_token(owner):
    return Client(HTTP_AUTHORIZATION=f"Bearer {create_token(owner, 'test')}")


@pytest.fixture
def exported(by_token):
    def get(dataset, **options):
        response = by_token.get(f"/api/datasets/{dataset.pk}/export", options)
        assert response.status_code == 200, response.text
        return b"".join(response.streaming_content)

    return get


@pytest.fixture
def library(added, picture, owner):
    names = ("x/a.jpg", "x/b.jpg", "c.jpg", "d.jpg")
    files = {name: picture(seed, 32) for seed, name in enumerate(names)}
    dataset = added(files | {"labels.csv": TABLE.encode()}, labels={"separator": "semicolons"})
    ids = dict(dataset.photos.values_list("path", "pk"))
    answers = {ids["x/a.jpg"]: Answer.YES, ids["c.jpg"]: Answer.NO}
    labelling.answer(dataset, owner, concepts.add(dataset, owner, "kite"), answers)
    return dataset


def all_of(dataset):
    known = dataset.photo_labels
    labels, paths = known.labels, list(map(known.labels.tree.path, range(len(known.concept_ids))))
    return {
        photo.path: (labels.split[row], dict(zip(paths, labels.answers()[row], strict=True)))
        for row, photo in enumerate(photos_in_order(known.photo_ids))
    }


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_an_export_with_its_photos_imports_as_the_same_dataset(library, exported, added, format):
    copy = added({"export.zip": exported(library, format=format, files=True)})
    folder = EXPORT_FORMATS[format].photo_folder
    assert {path.removeprefix(folder): own for path, own in all_of(copy).items()} == all_of(library)


def test_a_runs_tags_fill_unknowns_and_never_come_back_as_labels(
    library, finished, exported, added, owner
):
    run = finished(library, "frequency", tags=9)
    concepts.rename(library, owner, ["kite"], "kites")
    table = exported(library, run=run.pk)
    rows = {row["image"]: row for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))}
    assert "kites" in rows["d.jpg"]["from_run"]
    assert (rows["x/a.jpg"]["from_person"], rows["c.jpg"]["from_run"]) == ("kites", "")
    before = all_of(library)
    assert all_of(added({"filled.csv": table}, library)) == before


def test_a_view_of_an_old_version_is_exported(library, exported, by_token):
    lines = exported(library, format="jsonl", version=1, concept="animal", name="X/").splitlines()
    [record] = map(json.loads, lines)
    assert (record["file_name"], record["site"], len(record["labels"])) == ("x/a.jpg", "north", 2)
    refused = by_token.get(f"/api/datasets/{library.pk}/export", {"format": "nnunet"})
    assert "one of: csv" in refused.json()["detail"]


def test_a_token_fetches_what_pages_offer_and_changes_nothing(library, finished, by_token):
    run = finished(library, "frequency")
    for url in (
        reverse("tagging-file", args=[run.pk, "tags"]),
        reverse("tagging-model", args=[run.pk]),
        reverse("concepts", args=[library.pk], query={"export": "concepts.csv"}),
        reverse("export-file", args=[library.pk]),
    ):
        assert "attachment" in by_token.get(url)["Content-Disposition"]
        assert Client(HTTP_AUTHORIZATION="Bearer wrong").get(url).status_code == 401
    assert by_token.get(reverse("tokens")).url.startswith("/login/")
    assert by_token.post(reverse("change-concepts", args=[library.pk])).url.startswith("/login/")


def test_scans_are_exported_in_the_layout_of_nnunet(scans, exported, added, tmp_path):
    content = exported(scans, files=True)
    ZipFile(io.BytesIO(content)).extractall(tmp_path / "raw")
    described = json.loads((tmp_path / "raw/dataset.json").read_text())
    assert (list(described["labels"].values()), described["numTraining"]) == ([0, 1, 2, 3], 2)
    files = scans.current.references.first().files()
    mask, original = (
        nibabel.load(tmp_path / "raw/labelsTr/phantom_01.nii.gz"),
        nibabel.load(files.mask),
    )
    np.testing.assert_array_equal(mask.get_fdata() == 3, original.get_fdata() == 4)
    for number, contrast in described["channel_names"].items():
        scan = nibabel.load(tmp_path / f"raw/imagesTr/phantom_01_000{number}.nii.gz")
        np.testing.assert_array_equal(scan.dataobj, nibabel.load(files.scans[contrast]).dataobj)

    copy = added({"raw.zip": content}).current
    assert copy.references.first().files().scans.keys() == files.scans.keys()
    meanings = ([label.meaning for label in each.schema.labels] for each in (copy, scans.current))
    assert next(meanings) == next(meanings)
