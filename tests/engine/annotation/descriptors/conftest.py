import numpy as np
import pytest

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture


@pytest.fixture
def describe():
    def vector(descriptor, pixels):
        """`pixels` is RGB, or a plane of greys."""
        pixels = np.atleast_3d(pixels)
        rgb = np.broadcast_to(pixels, (*pixels.shape[:2], 3)).astype(np.uint8)
        return DESCRIPTORS.parse(descriptor).describe(Picture(rgb))

    return vector


@pytest.fixture
def blotches():
    """Patches of colour under noise, 43 by 61: no side divides evenly."""
    random = np.random.default_rng(0)
    patches = random.integers(0, 216, (9, 9, 3)).repeat(5, axis=0).repeat(7, axis=1)
    return (patches[:43, :61] + random.integers(0, 40, (43, 61, 3))).astype(np.uint8)
