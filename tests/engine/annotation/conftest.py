import numpy as np
import pytest

from labelpond.annotation.descriptors import DESCRIPTORS
from tests.engine.annotation.samples import training_of


@pytest.fixture
def make_training():
    def make(vectors, tags, contents=None):
        described = {DESCRIPTORS["cedd"]: np.array(vectors, np.uint8)}
        return training_of(described, tags, contents=contents)

    return make


@pytest.fixture
def training(make_training):
    """Noisy tags on coarse vectors, so that distances tie often."""
    random = np.random.default_rng(0)
    vectors = random.integers(0, 5, (150, 6))
    return make_training(vectors, vectors + random.normal(size=vectors.shape) > 3)
