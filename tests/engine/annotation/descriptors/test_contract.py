import numpy as np
import pytest

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture

COMPUTED = {name: each for name, each in DESCRIPTORS.named.items() if each.is_computed}

every_descriptor = pytest.mark.parametrize("descriptor", COMPUTED.values(), ids=list(COMPUTED))


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


@every_descriptor
def test_any_photo_gives_a_finite_vector_of_one_shape(descriptor):
    usual = descriptor.describe(Picture(noise(128, 192)))
    assert usual.ndim == 1
    assert len(usual) % (descriptor.cell_width or 1) == 0
    for size in [(1, 1), (1, 300), (300, 1), (2, 2), (3, 5), (79, 81), (512, 384)]:
        for rgb in (noise(*size), *(np.full((*size, 3), grey, np.uint8) for grey in (0, 255))):
            vector = descriptor.describe(Picture(rgb))
            assert (vector.shape, vector.dtype) == (usual.shape, usual.dtype)
            assert np.isfinite(vector).all()


@every_descriptor
def test_only_the_pixels_matter(descriptor, blotches):
    turned = blotches.transpose(1, 0, 2)
    vector = descriptor.describe(Picture(turned))
    assert np.array_equal(vector, descriptor.describe(Picture(turned.copy())))
    assert not np.array_equal(vector, descriptor.describe(Picture(noise(61, 43))))


def test_sharing_a_picture_changes_no_vector(blotches):
    shared = Picture(blotches.copy())
    for descriptor in [*COMPUTED.values()] * 2:
        assert np.array_equal(descriptor.describe(shared), descriptor.describe(Picture(blotches)))


def test_each_has_a_cache_key_of_its_own_and_survives_saving():
    descriptors = DESCRIPTORS.named.values()
    assert len({descriptor.cache_key for descriptor in descriptors}) == len(descriptors)
    assert [DESCRIPTORS.parse(DESCRIPTORS.dump(each)) for each in descriptors] == list(descriptors)
