import hashlib

import numpy as np
import pytest

from labelpond.annotation.annotators.base import Training
from labelpond.annotation.descriptors import DESCRIPTORS


@pytest.fixture
def make_training():
    def make(vectors, tags, contents=None):
        """Photos with equal `contents` are copies of one file."""
        tags = np.array(tags, bool)
        contents = range(len(tags)) if contents is None else contents
        return Training(
            {DESCRIPTORS["cedd"]: np.array(vectors, np.uint8)},
            tags,
            tuple(f"c{column}" for column in range(tags.shape[1])),
            tuple(hashlib.sha256(str(content).encode()).hexdigest() for content in contents),
            seed=0,
        )

    return make


@pytest.fixture
def training(make_training):
    """Noisy tags on coarse vectors, so that distances tie often."""
    random = np.random.default_rng(0)
    vectors = random.integers(0, 5, (150, 6))
    return make_training(vectors, vectors + random.normal(size=vectors.shape) > 3)
