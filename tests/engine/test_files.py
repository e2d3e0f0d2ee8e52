import hashlib

import pytest

from labelpond.errors import InputError
from labelpond.files import list_files, listing, sha256_of


def test_listing_is_sorted_and_leaves_out_junk(tmp_path):
    junk = ["__MACOSX/a/1.jpg", "a/._1.jpg", ".DS_Store", "a/Thumbs.db", "README.md", ".git/HEAD"]
    for name in [*junk, "b/1.jpg", "a/1.jpg", "readme.jpg", "license/1.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert list_files(tmp_path) == ["a/1.jpg", "b/1.jpg", "license/1.jpg", "readme.jpg"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="absent does not exist"):
        list_files(tmp_path / "absent")


def test_the_hash_is_of_the_content(tmp_path):
    (tmp_path / "a").write_bytes(b"pond")
    assert sha256_of(tmp_path / "a") == hashlib.sha256(b"pond").hexdigest()


def test_a_confined_listing_follows_only_links_that_stay_inside(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    for path in (tmp_path / "secret", root / "own"):
        path.touch()
    for name, target in {
        "inside": "own",
        "file": "../secret",
        "folder": "..",
        "loop": "loop",
    }.items():
        (root / name).symlink_to(target)
    files, problems = listing(root, confined=True)
    assert files == ["inside", "loop", "own"]
    assert sorted(problem.path for problem in problems) == ["file", "folder"]
