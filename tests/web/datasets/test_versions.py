import gzip

import pytest
from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond_web.datasets.models import Dataset
from labelpond_web.projects.models import Role


def masks_of(version):
    return version.case_truth().masks


def table(**tags):
    return ("image,labels\n" + "".join(f'{n}.jpg,"{own}"\n' for n, own in tags.items())).encode()


@pytest.fixture
def first(added, picture):
    files = {f"{name}.jpg": picture(seed) for seed, name in enumerate("abc")}
    return added(files | {"train.csv": table(a="sea,sky", b="ocean"), "test.csv": table(c="sea")})


def test_added_photos_make_a_version_and_a_copy_joins_its_originals_side(
    first, added, picture, tags_of
):
    before = tags_of(first.current)
    files = {"a.jpg": picture(0), "d.jpg": picture(3), "e.jpg": picture(2, 150)}
    dataset = added(files | {"more.csv": table(d="Sky.,sand", e="sea")}, first, test_share=0)
    assert tags_of(dataset.current) == before | {"d.jpg": ["sand", "sky"], "e.jpg": ["sea"]}
    split = dataset.current.photo_labels.labels.split
    assert [row for row, side in enumerate(split) if side == Split.TEST] == [2, 4]
    assert dataset.photos.count() == 5
    assert tags_of(dataset.versions.get(number=1)) == before


@pytest.mark.parametrize(("keep_tags", "expected"), [(False, ["boat"]), (True, ["boat", "sea"])])
def test_labels_alone_change_only_the_photos_they_name(first, added, tags_of, keep_tags, expected):
    version = added({"new.csv": table(c="boat")}, first, keep_tags=keep_tags).current
    assert tags_of(version) == tags_of(first.current) | {"c.jpg": expected}
    assert list(version.photo_labels.labels.split) == [Split.TRAIN, Split.TRAIN, Split.TEST]


def test_a_different_photo_of_the_same_name_replaces_only_on_request(
    first, added, picture, tags_of
):
    before = tags_of(first.current)
    assert tags_of(added({"a.jpg": picture(8)}, first).current) == before | {"a_2.jpg": []}
    version = added({"b.jpg": picture(9)}, first, replace=True).current
    assert tags_of(version) == before | {"a_2.jpg": []}
    replaced = first.photos.get(pk=version.photo_labels.photo_ids[1])
    assert replaced.file().path.read_bytes() == picture(9)


def test_a_photo_is_known_with_or_without_its_wrapping_folder(added, picture, tags_of):
    files = {f"2024/{name}.jpg": picture(seed) for seed, name in enumerate("ab")}
    dataset = added(files | {"labels.csv": table(a="sea")})
    added(files | {"2024/c.jpg": picture(2)}, dataset)
    later = {"2024/c.jpg": picture(2), "2025/a.jpg": picture(0)}
    later["new.csv"] = b"image,labels\n2024/c.jpg,sky\n"
    expected = {"2024/a.jpg": ["sea"], "2024/b.jpg": [], "2024/c.jpg": ["sky"], "2025/a.jpg": []}
    assert tags_of(added(later, dataset).current) == expected


def test_a_failed_addition_leaves_the_dataset_as_it_was(signed_in, first, sent):
    imported = sent({"junk.jpg": b"broken"}, first, preview=False)
    assert imported.job.error == "None of the photos could be read."
    signed_in.post(reverse("discard-import", args=[imported.pk]))
    assert (first.versions.count(), first.imports.count()) == (1, 1)


@pytest.mark.parametrize("name", ["phantom_01_seg.nii.gz", "phantom_01.nii.gz"])
def test_cases_and_masks_can_be_added_later(added, scans, phantoms, files_of, name):
    files = files_of(phantoms)
    early = {path: files[path] for path in files if "01" in path and "seg" not in path}
    dataset = added(early)
    added({name: files["phantom_01/phantom_01_seg.nii.gz"]}, dataset)
    dataset = added(early | {path: files[path] for path in files if "02" in path}, dataset)
    assert list(masks_of(dataset.current).values()) == list(masks_of(scans.current).values())
    assert dataset.cases.count() == 2
    assert list(masks_of(dataset.versions.get(number=1)).values()) == [""]


def test_another_patient_of_the_same_name_is_kept_apart(added, scans, phantoms):
    other = gzip.decompress((phantoms / "phantom_02/phantom_02_flair.nii.gz").read_bytes())
    dataset = added({"phantom_01_flair.nii": other}, scans)
    names = [str(each) for each in dataset.current.references.all()]
    assert names == ["phantom_01", "phantom_01_2", "phantom_02"]
    assert dataset.imports.last().problems.filter(finding="duplicate").exists()


def test_concepts_are_merged_renamed_dropped_and_restored(signed_in, first, tags_of):
    def change(**fields):
        page = signed_in.post(reverse("change-concepts", args=[first.pk]), fields, follow=True)
        return tags_of(Dataset.objects.get().current), page.text

    tags, _ = change(concept=["sea", "ocean"], name="water")
    assert tags == {"a.jpg": ["sky", "water"], "b.jpg": ["water"], "c.jpg": ["water"]}
    assert change(concept=["sky"], name="air")[0]["a.jpg"] == ["air", "water"]
    assert change(concept=["water"], drop="")[0] == {"a.jpg": ["air"], "b.jpg": [], "c.jpg": []}
    assert "no concept “sea”" in change(concept=["sea"], drop="")[1]
    assert "Dropped “water”" in signed_in.get(reverse("versions", args=[first.pk])).text

    signed_in.post(reverse("restore-version", args=[first.versions.last().pk]))
    latest = Dataset.objects.get().current
    assert (latest.number, tags_of(latest)) == (5, tags_of(first.versions.last()))


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ({"concept": "sea", "version": 1}, ["a.jpg", "c.jpg"]),
        ({"concept": "sea"}, ["a.jpg"]),
        ({"split": "test"}, ["c.jpg"]),
        ({"name": "B.J", "split": "train"}, ["b.jpg"]),
    ],
)
def test_photos_are_filtered(signed_in, first, added, query, paths):
    added({"new.csv": table(c="boat")}, first)
    tiles = signed_in.get(reverse("browse", args=[first.pk]), query).context["tiles"]
    assert [tile.photo.path for tile in tiles] == paths


@pytest.mark.parametrize(
    ("text", "paths"),
    [("ÉTÉ/", ["e\u0301te\u0301/1.jpg"]), ("1", ["e\u0301te\u0301/1.jpg", "x/11.jpg"]), ("gx", [])],
)
def test_a_name_is_found_in_any_letter_case_and_unicode_form(
    signed_in, added, picture, text, paths
):
    names = ["e\u0301te\u0301/1.jpg", "x/11.jpg", "x/2.jpg"]
    dataset = added({name: picture(seed) for seed, name in enumerate(names)})
    tiles = signed_in.get(reverse("browse", args=[dataset.pk]), {"name": text}).context["tiles"]
    assert [tile.photo.path for tile in tiles] == paths


def test_a_reviewer_changes_nothing(client, first, member, begin):
    client.force_login(member(Role.REVIEWER))
    for route in ("change-concepts", "dataset-settings", "delete-dataset", "delete-patient"):
        assert client.post(reverse(route, args=[first.pk])).status_code == 403
    assert client.post(reverse("restore-version", args=[first.current.pk])).status_code == 403
    assert begin([["a.jpg", 1, 0]], first).status_code == 403
