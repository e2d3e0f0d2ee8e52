import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

from labelpond.segmentation.surfaces import surface_agreement

MM = np.ones(3)


def cube():
    mask = np.zeros((64, 64, 64), bool)
    mask[10:30, 10:30, 10:30] = True
    return mask


def test_hd95_is_the_larger_directed_percentile():
    mask = cube()
    mask[50:56, 10:16, 10:16] = True
    assert surface_agreement(mask, cube(), MM)["hd95"] == pytest.approx(21.05, abs=0.01)


@pytest.mark.parametrize(("spacing", "distance"), [((1, 1, 5), 10), ((5, 1, 1), 2)])
def test_distances_follow_the_spacing(spacing, distance):
    shifted = np.roll(cube(), 2, axis=2)
    assert surface_agreement(shifted, cube(), np.array(spacing, float))["hd95"] == distance


@given(st.integers(0, 10**6), st.sampled_from([(9, 12, 7), (14, 11, 1)]), st.floats(0.01, 0.9))
def test_it_agrees_with_measuring_every_pair(seed, shape, fullness):
    rng = np.random.default_rng(seed)
    masks, spacing = rng.random((2, *shape)) < fullness, rng.uniform(0.5, 3, 3)
    masks[0, 0, 0, 0] = masks[1, -1, 3, 0] = True
    borders = [mask ^ ndimage.binary_erosion(mask.squeeze()).reshape(shape) for mask in masks]
    pairs = cdist(*(np.argwhere(border) * spacing for border in borders))
    both_ways = pairs.min(axis=0), pairs.min(axis=1)
    assert surface_agreement(*masks, spacing, tolerance_mm=2) == pytest.approx(
        {
            "hd95": max(np.percentile(distances, 95) for distances in both_ways),
            "surface_distance": np.concatenate(both_ways).mean(),
            "surface_dice": np.mean(np.concatenate(both_ways) <= 2.001),
        },
        rel=1e-5,
    )


def test_one_empty_mask_scores_the_diagonal_and_two_agree():
    empty = np.zeros_like(cube())
    for pair in ((empty, cube()), (cube(), empty)):
        assert surface_agreement(*pair, 2 * MM)["hd95"] == pytest.approx(128 * 3**0.5)
    assert surface_agreement(empty, empty, MM) == {
        "hd95": 0,
        "surface_distance": 0,
        "surface_dice": 1,
    }
