import json

import pytest

from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.reading import ReadingOptions, read_collection
from labelpond.errors import InputError
from tests.label_files import (
    TOOLS_EXPORTS,
    TRUTH,
    jpeg_with_iptc,
    packet,
    paths_by_photo,
    photos,
    task,
    write,
)

PHOTOS = photos("a.jpg", "b c.jpg", "d.jpg", "unseen.jpg")


def read(root, files, **options):
    return read_collection(write(root, files), options=ReadingOptions(**options), test_share=0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", TOOLS_EXPORTS)
def test_each_tools_export_gives_the_same_labels(tmp_path, form, encoding):
    found = read_collection(write(tmp_path, PHOTOS | TOOLS_EXPORTS[form], encoding), test_share=0)
    assert (paths_by_photo(found), found.problems) == (TRUTH, ())
    assert found.labels.concepts == ("blue sky", "sea")


def test_a_label_studio_taxonomy_is_a_tree(tmp_path):
    tasks = [task("a.jpg", {"taxonomy": [["animal", "crane"], ["machine", "crane"]]})]
    found = read(tmp_path, photos("a.jpg") | {"a.json": tasks})
    assert found.labels.concepts == ("animal", "animal|crane", "machine", "machine|crane")


def test_open_images_knows_only_what_was_verified(tmp_path):
    rows = "a,verification,/m/1,1\na,verification,/m/2,0\nb,machine,/m/1,0.9\nc,verification,/m/2,1"
    files = {
        "class-descriptions-boxable.csv": "/m/1,Sea\n/m/2,Dog\n/m/3,Cat",
        "labels.csv": f"ImageID,Source,LabelName,Confidence\n{rows}",
    }
    found = read(tmp_path, photos("a.jpg", "b.jpg", "c.jpg") | files)
    assert (found.labels.concepts, found.problems) == (("Dog", "Sea"), ())
    yes, no, unknown = Answer.YES, Answer.NO, Answer.UNKNOWN
    assert found.labels.answers().tolist() == [[no, yes], [unknown, unknown], [yes, unknown]]


def test_copies_in_class_folders_share_their_tags(tmp_path):
    files = {"sea/a.jpg": "A", "sky/sky_a.jpg": "A", "dog/a.jpg": "B", "no_label/e.jpg": "E"}
    assert paths_by_photo(read(tmp_path, files)) == {
        "sea/a.jpg": {"sea", "sky"},
        "sky/sky_a.jpg": {"sea", "sky"},
        "dog/a.jpg": {"dog"},
        "no_label/e.jpg": set(),
    }


def test_takeout_gives_people_and_albums(tmp_path):
    def described(*people):
        return {"title": "a.jpg", "photoTakenTime": {}, "people": [{"name": n} for n in people]}

    year = "Photos from 2023"
    files = {
        f"{year}/a.jpg": "A",
        f"{year}/a.jpg.supplemental-metadata.json": described("Person One"),
        f"{year}/a(1).jpg": "B",
        f"{year}/a.jpg.supplemental-me(1).json": described(),
        "Sea_side/a.jpg": "A",
        "Sea_side/a.jpg.json": described("Person One"),
        "Sea_side/metadata.json": {"title": "Sea/side"},
    }
    found, both = read(tmp_path, files), {"Person One", "Sea/side"}
    expected = {f"{year}/a.jpg": both, f"{year}/a(1).jpg": set(), "Sea_side/a.jpg": both}
    assert (paths_by_photo(found), found.problems, found.absent) == (expected, (), "unknown")


def test_keywords_are_trees_without_darktables_own(tmp_path):
    flat = ["darktable", "format", "jpg"]
    files = photos("a.jpg", "b.jpg", "c.jpg") | {
        "a.jpg.xmp": packet(
            [*flat, "places", "Oslo", "sky"], ["darktable|format|jpg", "places|Oslo"]
        ),
        "b.jpg.xmp": packet(flat, ["darktable|format|jpg"]),
        "c.jpg.xmp": packet(["AC/DC", "cat"], digikam=["AC/DC", "animal/cat"]),
        "c.XMP": packet(["sky"]),
    }
    found = read(tmp_path, files)
    assert paths_by_photo(found) == {
        "a.jpg": {"places|Oslo", "sky"},
        "c.jpg": {"AC/DC", "animal|cat", "sky"},
    }
    assert found.has_sidecars


@pytest.mark.parametrize(("absent", "answer"), [("auto", Answer.ABSENT), ("no", Answer.NO)])
def test_iptc_keywords_say_no_only_if_the_user_does(tmp_path, absent, answer):
    jpeg_with_iptc(tmp_path / "a.jpg", "forêt".encode(), b"sky")
    jpeg_with_iptc(tmp_path / "b.jpg", "forêt".encode("cp1252"))
    labels = read(tmp_path, {}, absent=absent).labels
    assert labels.concepts == ("forêt", "sky")
    assert labels.answers().tolist() == [[Answer.YES, Answer.YES], [Answer.YES, answer]]


def test_a_table_can_be_taken_as_incomplete(tmp_path):
    files = photos("a.jpg", "b.jpg") | {"a.csv": "a.jpg,sea\nb.jpg,sky"}
    assert read(tmp_path, files, absent="unknown").labels.answers()[0, 1] == Answer.ABSENT


@pytest.mark.parametrize(
    "files",
    [
        {"x/a.txt": "a photo of a dog on the beach", "y/b.txt": "a cat is asleep"},
        {"x/a.json": {"shapes": []}, "y/b.json": {"shapes": []}},
        {"export.csv": "image,place,mood\na.jpg,sea,calm\nb.jpg,hill,wild"},
        {"export.parquet": "PAR1"},
    ],
)
def test_folders_are_not_guessed_beside_labels_that_were_not_understood(tmp_path, files):
    found = read(tmp_path, photos("x/a.jpg", "y/b.jpg") | files)
    assert (found.labels.concepts, {p.path for p in found.problems}) == ((), set(files))
    assert "seems to hold labels" in " ".join(found.notes)
    assert read(tmp_path, {}, source="folders").labels.concepts == ("x", "y")


def test_other_files_do_not_keep_folders_from_being_classes(tmp_path):
    files = {"notes.txt": "Taken in 2021 by a team", "settings.json": {"size": 1}}
    assert read(tmp_path, photos("x/a.jpg", "y/1.jpg") | files).labels.concepts == ("x", "y")


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "a.jpg," + "x" * 200_000},
        {"a.jsonl": json.dumps({"image": "a.jpg", "labels": ["x" * 201]})},
        {"a.xmp": packet(["x" * 201])},
        {
            "coco.json": json.dumps(
                {
                    "images": [{"id": 1, "file_name": "a.jpg"}],
                    "categories": [{"id": 1, "name": "x" * 10**6}],
                    "annotations": [{"image_id": 1, "category_id": 1}],
                }
            )
        },
        {"a.xml": f"<annotation><object><name>{'x' * 201}</name></object></annotation>"},
    ],
)
def test_a_tag_past_the_limit_is_refused(tmp_path, files):
    found = read(tmp_path, photos("a.jpg") | files)
    assert found.labels.concepts == ()
    assert "the limit is 200" in found.problems[0].reason


def test_ids_that_a_spreadsheet_rewrote_match_only_if_no_digit_was_lost(tmp_path):
    table = "id,sky,sea\n0E+00,1,0\n1E+01,0,1\n1.1E+01,0,1\n2.0,1,1"
    found = read(tmp_path, photos("0.jpg", "1.jpg", "2.jpg", "10.jpg", "11.jpg") | {"a.csv": table})
    assert paths_by_photo(found) == {"0.jpg": {"sky"}, "11.jpg": {"sea"}, "2.jpg": {"sky", "sea"}}
    assert ["rounded" in problem.reason for problem in found.problems] == [True]


def test_other_columns_are_metadata_but_positions_are_not(tmp_path):
    table = 'image,labels,Shoot,GPSLatitude,lon,where\na.jpg,sky,first,1,2,"59.9139, 10.7522"'
    found = read(tmp_path, photos("a.jpg") | {"a.csv": table})
    assert found.metadata == {"a.jpg": {"Shoot": "first"}}


def test_a_table_names_an_uploads_own_photos_before_known_ones(tmp_path):
    files = photos("new/1.jpg") | {"labels.csv": "1.jpg,sky\n2.jpg,sea"}
    found = read_collection(write(tmp_path, files), known=["1.jpg", "2.jpg"], test_share=0)
    assert paths_by_photo(found) == {"new/1.jpg": {"sky"}, "2.jpg": {"sea"}}


def test_sides_that_files_state_are_told_from_assumed_ones(tmp_path):
    table = "image,labels,split\na.jpg,sky,train\nb.jpg,sky,"
    found = read(tmp_path, photos("a.jpg", "b.jpg") | {"a.csv": table})
    assert found.labels.split.tolist() == [Split.TRAIN, Split.TRAIN]
    assert found.stated_split.tolist() == [Split.TRAIN, 0]


def test_the_user_can_name_the_column_of_tags(tmp_path):
    write(tmp_path, photos("a.jpg") | {"t.csv": "image,place,mood\na.jpg,sea,calm"})
    options = ReadingOptions(column="Mood")
    found = read_collection(tmp_path, train=tmp_path / "t.csv", options=options)
    assert found.labels.concepts == ("calm",)
    with pytest.raises(InputError, match="no column 'age', only 'place', 'mood'"):
        read_collection(tmp_path, train=tmp_path / "t.csv", options=ReadingOptions(column="age"))
