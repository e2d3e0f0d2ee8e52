import numpy as np
import pytest

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("name", list(DESCRIPTORS))
@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 1), (3, 5), (79, 81), (512, 384)])
def test_any_photo_gives_a_finite_vector_of_one_shape(name, size):
    usual = DESCRIPTORS[name].describe(Picture(noise(128, 192)))
    for rgb in (noise(*size), np.zeros((*size, 3), np.uint8), np.full((*size, 3), 255, np.uint8)):
        vector = DESCRIPTORS[name].describe(Picture(rgb))
        assert (vector.shape, vector.dtype) == (usual.shape, usual.dtype)
        assert np.isfinite(vector).all()


@pytest.mark.parametrize("name", list(DESCRIPTORS))
def test_memory_layout_does_not_matter(name):
    turned, describe = noise(90, 120).transpose(1, 0, 2), DESCRIPTORS[name].describe
    assert np.array_equal(describe(Picture(turned)), describe(Picture(turned.copy())))


def test_cells_cover_the_whole_photo():
    rgb = noise(5, 7)
    expected = [
        [cell.mean(axis=(0, 1)) for cell in np.split(band, [2, 4], axis=1)]
        for band in np.split(rgb, [2])
    ]
    assert np.allclose(Picture(rgb).cell_means(2, 3), expected)
