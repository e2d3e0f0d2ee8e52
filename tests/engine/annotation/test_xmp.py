import json
import shutil
import subprocess
import zipfile

import pytest

from labelpond.annotation.xmp import write_sidecars, zip_sidecars

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")


def exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def fields(path):
    return json.loads(exiftool("-json", "-struct", "-G1", "-validate", "-all", path))[0]


@needs_exiftool
def test_exiftool_reads_all_three_fields(tmp_path):
    tags = ["<b>&amp; =1+1", "animal|chat tigré", "bell\x07"]
    assert write_sidecars(tmp_path, ["2024/a.b.jpg"], [tags]) == []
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
        assert write_sidecars(tmp_path, ["a.jpg"], [["sky", "sea"]], "photo.xmp") == []
    read = fields(tmp_path / "a.xmp")
    assert read["XMP-xmp:Rating"] == 4
    assert read["XMP-dc:Subject"] == read["XMP-digiKam:TagsList"] == ["old", "sky", "sea"]
    assert (tmp_path / "a.jpg").read_bytes() == b"the original"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jpg", "a.xmp"]


@pytest.mark.parametrize("content", ["not XML", "<a/>", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_an_unreadable_sidecar_is_left_alone(tmp_path, content):
    (tmp_path / "a.jpg.xmp").write_text(content)
    [problem] = write_sidecars(tmp_path, ["a.jpg", "b.jpg"], [["sky"], ["sea"]])
    assert problem.path == "a.jpg.xmp"
    assert (tmp_path / "a.jpg.xmp").read_text() == content
    assert (tmp_path / "b.jpg.xmp").exists()


def test_photos_that_share_a_sidecar_pool_their_tags_and_untagged_ones_get_none(tmp_path):
    photos, tags = ["x/a.jpg", "x/a.tif", "b.jpg"], [["sky"], ["sea"], []]
    zip_sidecars(tmp_path / "all.zip", photos, tags, "photo.xmp")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert archive.namelist() == ["x/a.xmp"]
        assert b">sky</rdf:li><rdf:li>sea<" in archive.read("x/a.xmp")
