import os
import shutil
from copy import copy
from pathlib import Path

import pytest
from hypothesis import settings

from labelpond.annotation.synthetic import write_scenes
from labelpond.public.plugins import REGISTRIES
from labelpond.segmentation.phantoms import write_phantoms
from tests.tiny_weights import write_tiny_weights

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def tiny_weights(tmp_path_factory):
    """So that no test, and no server that one starts, downloads anything unasked."""
    os.environ["LABELPOND_WEIGHTS"] = str(write_tiny_weights(tmp_path_factory.mktemp("weights")))


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("LABELPOND_TEST_DATA"):
        pytest.skip("needs real data: set LABELPOND_TEST_DATA")
    return Path(os.environ["LABELPOND_TEST_DATA"])


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """A folder of synthetic photos with train.csv and test.csv. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("scenes")
    write_scenes(folder, count=60)
    return folder


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    """A folder of two synthetic cases with masks. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("phantoms")
    write_phantoms(folder, count=2)
    return folder


@pytest.fixture
def zip_of(tmp_path):
    def make(folder):
        return Path(shutil.make_archive(tmp_path / folder.name, "zip", folder))

    return make


@pytest.fixture
def own_registries(monkeypatch):
    """What the test registers or installs is forgotten after it."""
    for registry in REGISTRIES.values():
        for name, value in vars(registry).items():
            monkeypatch.setattr(registry, name, copy(value))
