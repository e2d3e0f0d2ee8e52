import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from labelpond.annotation import pipeline
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture
from labelpond_web.cli import main

PIXELS = np.random.default_rng(0).integers(0, 256, (2, 30, 40, 3), np.uint8)


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    Path("photos/été").mkdir(parents=True)
    for name, rgb in zip(["a.png", "été/b.png"], PIXELS, strict=True):
        Image.fromarray(rgb).save(f"photos/{name}")


def describe(arguments):
    return CliRunner().invoke(main, ["describe", *shlex.split(arguments)], catch_exceptions=False)


def test_each_readable_photo_gets_a_row_of_each_descriptor():
    Path("photos/broken.jpg").write_text("no photo")
    result = describe("photos --descriptor cedd --descriptor grid5-hsv --out new/vectors.npz")
    assert (result.exit_code, result.stderr) == (0, "broken.jpg: Not a readable photo.\n")
    with np.load("new/vectors.npz") as saved:
        assert saved.files == ["images", "cedd", "grid5-hsv"]
        assert saved["images"].tolist() == ["a.png", "été/b.png"]
        for name in saved.files[1:]:
            assert saved[name].dtype == np.float32
            assert np.array_equal(
                saved[name], [DESCRIPTORS[name].describe(Picture(p)) for p in PIXELS]
            )


def test_the_same_photos_elsewhere_are_not_decoded_again(monkeypatch):
    describe("photos --descriptor fcth --out first.npz")
    shutil.copytree("photos", "copies")
    monkeypatch.setattr(pipeline, "decode_photo", pytest.fail)
    describe("copies --descriptor fcth --out second.npz")
    assert Path("first.npz").read_bytes() == Path("second.npz").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("photos --descriptor sift --out kept.npz", "Unknown descriptor 'sift'. Choose from: cedd"),
        ("photos --descriptor cedd --out photos/a.png", "must end in .npz"),
        ("broken --descriptor cedd --out kept.npz", "no readable photo"),
    ],
)
def test_bad_input_gets_one_line_and_overwrites_nothing(arguments, message):
    Path("broken").mkdir()
    Path("broken/empty.jpg").touch()
    Path("kept.npz").write_text("earlier")
    result = describe(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert Path("kept.npz").read_text() == "earlier"
