import shutil

import pytest


@pytest.fixture
def workspace(scenes, phantoms, tmp_path, monkeypatch):
    """The current folder has `photos`, `train.csv`, `test.csv` and `scans`."""
    shutil.copytree(scenes, tmp_path / "photos")
    shutil.copytree(phantoms / "phantom_01", tmp_path / "scans" / "phantom_01")
    for table in ("train.csv", "test.csv"):
        shutil.copy(scenes / table, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
