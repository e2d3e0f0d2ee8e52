import json
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from labelpond.annotation.reading import read_collection
from labelpond.annotation.sidecar_merging import merge_into_sidecars
from labelpond.annotation.xmp import from_run, write_sidecars, zip_sidecars
from tests.label_files import jpeg_with_iptc, packet, paths_by_photo, photos, write

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")


def exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def fields(path):
    return json.loads(exiftool("-json", "-struct", "-G1", "-validate", "-all", path))[0]


def tag(root, tags, naming="photo.jpg.xmp"):
    return write_sidecars(root, root, from_run(tags, tags.values()), naming)


def labels_in(root):
    return paths_by_photo(read_collection(root, test_share=0))


@needs_exiftool
def test_exiftool_reads_all_three_fields(tmp_path):
    tags = ["<b>&amp; =1+1", "animal|chat tigré", "bell\x07"]
    assert tag(tmp_path, {"2024/a.b.jpg": tags}) == []
    read = fields(tmp_path / "2024/a.b.jpg.xmp")
    assert read["ExifTool:Validate"] == "OK"
    assert read["XMP-dc:Subject"] == [tags[0], "chat tigré", "bell"]
    assert read["XMP-lr:HierarchicalSubject"] == [tags[0], "animal|chat tigré", "bell"]
    assert read["XMP-digiKam:TagsList"] == [tags[0], "animal/chat tigré", "bell"]


@needs_exiftool
def test_an_existing_sidecar_keeps_what_it_had_and_the_photo_is_untouched(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"the original")
    exiftool("-XMP:Rating=4", "-XMP-dc:Subject=old", "-XMP-dc:Subject=sky", tmp_path / "a.xmp")
    for _ in range(2):
        assert tag(tmp_path, {"a.jpg": ["sky", "sea"]}, "photo.xmp") == []
    read = fields(tmp_path / "a.xmp")
    assert read["XMP-xmp:Rating"] == 4
    assert read["XMP-dc:Subject"] == read["XMP-digiKam:TagsList"] == ["old", "sky", "sea"]
    assert (tmp_path / "a.jpg").read_bytes() == b"the original"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jpg", "a.xmp"]
    assert labels_in(tmp_path) == {"a.jpg": {"old", "sky"}}


@needs_exiftool
def test_a_new_sidecar_hides_neither_the_photos_keywords_nor_its_other_sidecar(tmp_path):
    root, out = write(tmp_path / "photos", photos("b.jpg")), tmp_path / "out"
    jpeg_with_iptc(root / "a.jpg", b"Grandma", b"wedding")
    exiftool("-XMP:Rating=5", "-XMP-dc:Subject=Oslo", root / "b.xmp")
    assert write_sidecars(out, root, from_run(["a.jpg", "b.jpg"], [["sky"], ["sea"]])) == []
    assert fields(out / "a.jpg.xmp")["XMP-dc:Subject"] == ["Grandma", "wedding", "sky"]
    read = fields(out / "b.jpg.xmp")
    assert (read["XMP-digiKam:TagsList"], read["XMP-xmp:Rating"]) == (["Oslo", "sea"], 5)


def test_tree_keywords_get_no_top_level_copies(tmp_path):
    write(tmp_path, photos("a.jpg") | {"a.jpg.xmp": packet(["animal", "cat"], ["animal|cat"])})
    tag(tmp_path, {"a.jpg": ["cat", "Animal", "sky"]})
    tree = re.search(r"<hierarchicalSubject.*</hier", (tmp_path / "a.jpg.xmp").read_text())[0]
    assert re.findall(r">([^<]+)<", tree) == ["animal|cat", "sky"]


def test_a_runs_tags_are_not_labels_and_nor_are_those_of_an_older_release(tmp_path):
    old = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Labelpond">{packet(["sea"])}</x:xmpmeta>'
    write(tmp_path, photos("b.jpg") | {"a.jpg.xmp": old})
    jpeg_with_iptc(tmp_path / "a.jpg", b"Grandma")
    assert labels_in(tmp_path) == {"a.jpg": {"Grandma"}}
    tag(tmp_path, {"a.jpg": ["sky"], "b.jpg": ["sky"]})
    assert b">Grandma<" in (tmp_path / "a.jpg.xmp").read_bytes()
    assert labels_in(tmp_path) == {"a.jpg": {"Grandma"}}


@pytest.mark.parametrize(
    ("table", "are_by_people", "labels"),
    [
        ('image,labels\na.jpg,"sky,sea"', False, {"old"}),
        ('image,labels\na.jpg,"sky,sea"', True, {"old", "sky", "sea"}),
        ('image,labels,unlisted,from_run\na.jpg,"sky,sea",no,sea', False, {"old", "sky"}),
    ],
)
def test_a_downloaded_table_is_merged_into_what_is_on_disk(tmp_path, table, are_by_people, labels):
    root = write(tmp_path / "photos", photos("a.jpg") | {"a.jpg.xmp": packet(["old"])})
    tag(root, {"a.jpg": ["sky"]})
    path = write(tmp_path, {"tags.csv": f"{table}\ngone.jpg,sky"}) / "tags.csv"
    report = merge_into_sidecars(root, path, are_by_people=are_by_people)
    assert [problem.path for problem in report.problems] == ["gone.jpg"]
    assert b">sea<" in (root / "a.jpg.xmp").read_bytes()
    assert labels_in(root) == {"a.jpg": labels}


@needs_exiftool
def test_the_manuals_line_for_lightroom_copies_the_tags_into_the_photos(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/using-tags.md").read_text()
    line = re.search(r"^exiftool .*?photos$", manual, re.MULTILINE | re.DOTALL)[0]
    root = write(tmp_path / "photos", {"sub/ignored.txt": ""})
    jpeg_with_iptc(root / "sub/a.jpg", b"Grandma")
    Image.new("RGB", (8, 8)).save(root / "b.tif")
    Image.new("RGB", (8, 8)).save(root / "untagged.jpg")
    tag(root, {"sub/a.jpg": ["animal|cat"], "b.tif": ["sky"]})
    subprocess.run(shlex.split(line.replace("\\\n", "")), cwd=tmp_path, capture_output=True)
    assert fields(root / "sub/a.jpg")["XMP-lr:HierarchicalSubject"] == ["Grandma", "animal|cat"]
    assert fields(root / "b.tif")["XMP-dc:Subject"] == ["sky"]
    for path in [*root.rglob("*.xmp"), *root.rglob("*_original")]:
        path.unlink()
    assert labels_in(root) == {"sub/a.jpg": {"Grandma"}}


@pytest.mark.parametrize("content", ["not XML", "<a/>", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_an_unreadable_sidecar_is_left_alone(tmp_path, content):
    (tmp_path / "a.jpg.xmp").write_text(content)
    [problem] = tag(tmp_path, {"a.jpg": ["sky"], "b.jpg": ["sea"]})
    assert problem.path == "a.jpg.xmp"
    assert (tmp_path / "a.jpg.xmp").read_text() == content
    assert (tmp_path / "b.jpg.xmp").exists()


def test_photos_that_share_a_sidecar_pool_their_tags_and_untagged_ones_get_none(tmp_path):
    tagged = from_run(["x/a.jpg", "x/a.tif", "b.jpg"], [["sky"], ["sea"], []])
    zip_sidecars(tmp_path / "all.zip", tagged, "photo.xmp")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert archive.namelist() == ["x/a.xmp"]
        assert b">sky</rdf:li><rdf:li>sea<" in archive.read("x/a.xmp")
