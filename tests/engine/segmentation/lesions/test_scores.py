import numpy as np
import pytest

from labelpond.segmentation.lesions.elements import Elements
from labelpond.segmentation.lesions.scores import lesion_scores

MM = np.ones(3)


def cubes(*placed):
    """Each is its start along the first axis, and its side."""
    mask = np.zeros((80, 16, 16), bool)
    for start, side in placed:
        mask[start : start + side, 2 : 2 + side, 2 : 2 + side] = True
    return mask


def counts(scores):
    return tuple(scores[f"lesions_{kind}"] for kind in ("found", "missed", "false"))


def test_missed_and_false_lesions_weigh_as_much_as_found_ones():
    scores = lesion_scores(cubes((2, 10), (60, 1)), cubes((0, 10), (30, 4)), MM)
    assert counts(scores) == (1, 1, 1)
    assert scores["lesion_dice"] == pytest.approx(0.8 / 3)
    assert scores["lesion_hd95"] == pytest.approx((2 + 374 + 374) / 3)


@pytest.mark.parametrize(("gap", "expected"), [(6, (1, 0, 0)), (7, (1, 1, 0))])
def test_parts_that_meet_after_three_dilations_are_one_lesion(gap, expected):
    assert counts(lesion_scores(cubes((0, 10)), cubes((0, 10), (10 + gap, 5)), MM)) == expected


@pytest.mark.parametrize(("gap", "expected"), [(2, (1, 0, 0)), (3, (0, 1, 1))])
def test_a_part_within_three_voxels_finds_a_lesion(gap, expected):
    assert counts(lesion_scores(cubes((10 + gap, 5)), cubes((0, 10)), MM)) == expected


def test_a_speck_of_the_reference_is_neither_missed_nor_found():
    reference = cubes((0, 10), (30, 3), (50, 3))
    scores = lesion_scores(cubes((0, 10), (30, 3)), reference, MM)
    assert (counts(scores), scores["lesion_dice"], scores["lesion_hd95"]) == ((1, 0, 0), 1, 0)
    assert counts(lesion_scores(cubes((0, 10)), reference, np.array([1, 1, 2]))) == (1, 2, 0)


def test_two_empty_masks_agree():
    scores = lesion_scores(cubes(), cubes(), MM)
    assert (counts(scores), scores["lesion_dice"], scores["lesion_hd95"]) == ((0, 0, 0), 1, 0)


def test_a_voxels_surface_is_an_octahedron():
    elements = Elements.of(np.ones((1, 1, 1), int), np.array([1.0, 2, 3]))
    assert elements.areas_mm2.sum() == pytest.approx(np.sqrt(2**2 + 3**2 + 6**2))
