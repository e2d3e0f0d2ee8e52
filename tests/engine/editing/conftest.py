import numpy as np
import pytest

from labelpond.editing.appearance import Appearance
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import PreparedCase


@pytest.fixture(scope="session")
def case():
    return phantom("a", np.random.default_rng(0), [DrawnLesion((32, -10, 6), 24)])


@pytest.fixture(scope="session")
def appearance(case):
    return Appearance.of(PreparedCase(case.scans), "flair")
