import numpy as np
import pytest

from labelpond.segmentation.lesions.measuring import measure_lesions
from labelpond.segmentation.volume import Volume

# Slices of 3 mm come first, and the last axis runs to the left.
AFFINE = np.array([[0, 0, -1, 70], [0, 1, 0, -90], [3, 0, 0, -60], [0, 0, 0, 1]], float)
Z, Y, X = np.ix_(3 * np.arange(41) - 60, np.arange(181) - 90, 70 - np.arange(141))
BRAIN = Volume((X / 68) ** 2 + (Y / 88) ** 2 + (Z / 58) ** 2 < 1, AFFINE)


def ellipsoid(centre, radii, degrees=0):
    x, y, turn = X - centre[0], Y - centre[1], np.radians(degrees)
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    return (along / radii[0]) ** 2 + (across / radii[1]) ** 2 + (
        (Z - centre[2]) / radii[2]
    ) ** 2 < 1


def measured(mask):
    return measure_lesions(Volume(mask, AFFINE), BRAIN)


@pytest.mark.parametrize("degrees", [0, 30])
def test_diameters_are_axial_whatever_the_height(degrees):
    [lesion] = measured(ellipsoid((-35, 40, 0), (20, 10, 30), degrees))
    assert (lesion.longest_mm, lesion.perpendicular_mm) == pytest.approx((40, 20), abs=1.2)
    assert lesion.volume_ml == pytest.approx(4 / 3 * np.pi * 6, rel=0.02)
    assert lesion.centre_mm == (-35, 40, 0)


def test_lesions_are_placed_largest_first_and_specks_are_left_out():
    mask = ellipsoid((30, -50, -30), (6, 6, 6)) | ellipsoid((-35, 40, 30), (9, 9, 9))
    mask |= ellipsoid((2, 0, 0), (12, 12, 12)) | ellipsoid((40, 40, 0), (2, 2, 2))
    assert [lesion.place for lesion in measured(mask)] == [
        "both sides, central, middle",
        "left, anterior, upper",
        "right, posterior, lower",
    ]


def test_thick_slices_do_not_join_lesions_that_lie_apart():
    assert len(measured(ellipsoid((30, 0, 0), (9, 9, 4)) | ellipsoid((30, 0, 21), (9, 9, 4)))) == 2


def test_an_empty_mask_has_no_lesions():
    assert measured(np.zeros_like(BRAIN.data)) == []
