import numpy as np
import pytest
from nibabel.affines import from_matvec
from scipy import ndimage

from labelpond.segmentation.filters import (
    blur,
    maximum_filter,
    read_at,
    reconstruction,
    sharpened,
)
from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.volume import Volume

SPACING = np.array([2.0, 2, 4])
DATA = np.random.default_rng(0).random((21, 23, 11), np.float32)


def test_blur_is_a_gaussian_in_millimetres():
    expected = ndimage.gaussian_filter(DATA, 4 / SPACING, mode="constant")
    assert blur(DATA, 4, SPACING) == pytest.approx(expected, abs=1e-3)


def test_the_maximum_filters_radius_is_in_millimetres():
    assert np.array_equal(maximum_filter(DATA, 4, SPACING), ndimage.maximum_filter(DATA, (5, 5, 3)))


@pytest.mark.parametrize("data", [DATA, DATA[:, :, :1]])
def test_maps_are_read_linearly(data):
    points = np.random.default_rng(1).uniform(-1, data.shape, (200, 3))
    expected = ndimage.map_coordinates(data, points.T, order=1, mode="nearest")
    assert read_at([data, -data], points) == pytest.approx(np.c_[expected, -expected], abs=1e-5)


def test_a_flood_is_held_back_by_the_lowest_point_on_its_way():
    levels = np.array([6, 0, 3, 5, 2, 4.0]).reshape(-1, 1, 1)
    assert reconstruction(levels, levels == 5).ravel().tolist() == [0, 0, 3, 5, 2, 2]


def test_a_sharpened_scan_keeps_its_voxels_means_on_a_finer_grid():
    rim = np.ones((9, 4, 4), np.float32)
    rim[4] = 2
    scan = Volume(rim, from_matvec(2 * np.eye(3), [0.5] * 3))
    fine = Volume(np.zeros((18, 8, 8)), np.eye(4))
    assert average_onto(scan, fine)[8:10].mean() == pytest.approx(1.75)
    sharp = sharpened(scan, rim > 0, fine)
    assert average_onto(sharp, fine)[8:10].mean() == pytest.approx(2, abs=0.03)
    assert np.array_equal(sharpened(scan, rim > 0, scan).data, rim)
