import json
import shutil

import nibabel as nib
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from labelpond.inspection import detect_kind
from labelpond_web.cli import main

NOISE = np.random.default_rng(0).integers(0, 256, (70, 70, 3), np.uint8)
PICTURES = {"photo": NOISE, "grey": NOISE[..., 0] | 128, "slice": np.pad(NOISE[..., 0], 9)}


def run(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], catch_exceptions=False)


def report(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def save(root, names, picture="photo"):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(PICTURES[picture]).save(root / name)
    return root


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_photos_with_their_labels_and_problems(tmp_path, packing):
    root = save(tmp_path / "set", "a.jpg b.png c.jpg")
    (root / "broken.jpg").write_text("no")
    (root / "labels.csv").write_text("image,tags\na.jpg,sky|=1+1\nb.png,\ngone.jpg,sea\n")
    path = shutil.make_archive(root, packing, tmp_path, "set") if packing else root
    found = report(path)
    assert "Tags are read from 'tags', separated by bars" in found.pop("notes")[0]
    assert found == {
        "kind": "photos",
        "items": [
            {"path": "a.jpg", "labels": ["=1+1", "sky"]},
            {"path": "b.png", "labels": []},
            {"path": "c.jpg", "labels": None},
        ],
        "problems": [
            {"path": "broken.jpg", "reason": "Not a readable photo."},
            {"path": "gone.jpg", "reason": "Line 4 of labels.csv matches no photo."},
        ],
    }
    assert "Photos: 3, of which 2 are labelled" in run(path).stdout


def test_labels_may_be_elsewhere_or_alone(tmp_path):
    (labels := tmp_path / "tags.txt").write_text("a.jpg\tblue sky\n")
    root = save(tmp_path / "set", "a.jpg")
    for arguments in ([root, "--labels", labels], [labels]):
        assert report(*arguments)["items"] == [{"path": "a.jpg", "labels": ["blue sky"]}]
    assert report(labels, "--separator", "spaces")["items"][0]["labels"] == ["blue", "sky"]


def test_a_case_whose_mask_is_elsewhere_is_held_back_and_the_rest_listed(tmp_path):
    for name, shift in {"a_flair": 0, "a_t1": 0, "b_flair": 0, "b_seg": 99}.items():
        affine = nib.affines.from_matvec(np.diag([1, 2, 3]), [shift, 0, 0])
        nib.save(nib.Nifti1Image(np.ones((4, 5, 6, 1)), affine), tmp_path / f"{name}.nii.gz")
    item = {"case": "a", "contrasts": ["flair", "t1"], "shape": [4, 5, 6], "spacing": [1, 2, 3]}
    reason = "b_seg.nii.gz: The mask does not overlap its scan in space."
    assert report(tmp_path) == {
        "kind": "scans",
        "notes": [],
        "items": [item | {"has_mask": False}],
        "problems": [{"path": "b", "reason": reason}],
    }
    assert "flair t1   4 × 5 × 6  1 × 2 × 3" in run(tmp_path).stdout


def test_slices_have_no_spacing_and_may_take_masks_from_elsewhere(tmp_path):
    save(tmp_path, "scans/p/1.png scans/p/2.png truth/p/1.png truth/p/2.png", "slice")
    (item,) = report(tmp_path / "scans", "--labels", tmp_path / "truth")["items"]
    assert (item["shape"], item["spacing"], item["has_mask"]) == ([88, 88, 2], None, True)


@pytest.mark.parametrize(
    ("names", "picture", "kind"),
    [
        ("p/1.png p/1_mask.png", "grey", "scans"),
        ("p/1.tif p/1_mask.tif", "photo", "scans"),
        ("p/1.png p/2.png", "slice", "scans"),
        ("cat/1.png dog/2.png", "grey", "photos"),
        ("mask/1.jpg no_mask/2.jpg bare/3.jpg", "photo", "photos"),
        ("mask/1.jpg no_mask/2.jpg", "photo", "photos"),
    ],
)
def test_pictures_are_told_apart(tmp_path, names, picture, kind):
    assert detect_kind(save(tmp_path, names, picture)) == kind


@pytest.mark.parametrize("name", ["", "a.nii.gz", "a.jpg", "a.csv", "a.zip"])
def test_bad_input_gets_one_line(tmp_path, name):
    if name:
        (tmp_path / name).write_text("nonsense")
    result = run(tmp_path / name)
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
