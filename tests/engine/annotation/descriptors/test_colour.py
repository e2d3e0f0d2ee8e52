import colorsys
from itertools import product

import numpy as np
import pytest

from labelpond.annotation.descriptors.cells import cell_means
from labelpond.annotation.descriptors.correlogram import Correlogram
from labelpond.annotation.descriptors.picture import Picture


def test_cells_cover_the_whole_photo(blotches):
    rgb = blotches[:5, :7]
    expected = [
        [cell.mean(axis=(0, 1)) for cell in np.split(band, [2, 4], axis=1)]
        for band in np.split(rgb, [2])
    ]
    assert np.allclose(cell_means(Picture(rgb).planes(), 2, 3).transpose(1, 2, 0), expected)


def test_hsv_agrees_with_the_standard_library():
    rgb = np.array([list(product(range(0, 256, 15), repeat=3))], np.uint8)
    expected = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in rgb[0].tolist()]) * (256, 255, 1)
    assert np.array_equal(Picture(rgb).planes("hsv")[:, 0].T, np.floor(expected + 1e-9))


def test_fuzzy_colour_of_a_bins_own_colour(describe):
    histogram = describe("fuzzy-color", np.full((4, 4, 3), (76, 25, 229)))
    own = 1 + 5 * 0 + 25 * 4
    assert histogram[own] == 255
    assert histogram[[own - 1, own + 1, own + 5, own - 25]].tolist() == [4] * 4  # 255 / 51.01


@pytest.mark.parametrize("spread", [1, 0.1, 0.03])
def test_fuzzy_colour_is_within_one_of_its_definition(describe, blotches, spread):
    rgb = (127 + spread * (blotches - 127.0)).astype(np.uint8)
    centres = np.array(list(product(range(25, 256, 51), repeat=3)))[:, ::-1]
    sums = ((1 + ((rgb.reshape(-1, 1, 3) - centres) ** 2).sum(axis=2)) ** -0.5).sum(axis=0)
    assert np.abs(describe("fuzzy-color", rgb) - np.floor(255 * sums / sums.max())).max() <= 1


@pytest.mark.parametrize(
    ("colour", "means"),
    [((0, 0, 0), [2, 32, 32]), ((128, 128, 128), [30, 32, 32]), ((255, 0, 0), [12, 6, 63])],
)
def test_a_flat_colours_layout_is_its_means_alone(describe, colour, means):
    layout = describe("color-layout", np.full((30, 50, 3), colour))
    assert layout[[0, 21, 27]].tolist() == means
    assert set(np.delete(layout, [0, 21, 27])) == {16}


def test_layout_tells_left_from_top(describe):
    halves = np.tile(np.repeat([160, 100], 8), (16, 1))
    # Y is 152 and 101, so the first and third harmonics are 185 and -65.
    for greys, first, third in [(halves, 1, 6), (halves.T, 2, 9)]:
        assert describe("color-layout", greys)[[first, third, 3 - first]].tolist() == [25, 11, 16]


def test_correlogram_of_stripes(describe):
    shares = describe(Correlogram(space="rgb"), np.tile([0, 255], (200, 100))).reshape(64, 4)
    # Of the 8d pixels at an odd distance d, 2d lie in a stripe of the same colour.
    assert np.allclose(shares[[0, 63]], 1 / 4, atol=0.02)
    assert not shares[1:63].any()


@pytest.mark.parametrize(
    ("space", "divisors", "factors"), [("rgb", 64, (16, 4, 1)), ("hsv", (32, 64, 128), (8, 2, 1))]
)
def test_correlogram_counts_every_pair(describe, blotches, space, divisors, factors):
    rgb = blotches[:17, :35]
    colours = Picture(rgb).planes(space).reshape(3, -1).T // divisors @ factors
    places = np.indices(rgb.shape[:2]).reshape(2, -1)
    apart = np.abs(places[:, :, None] - places[:, None]).max(axis=0)
    expected = [
        (apart[np.ix_(own, own)] == d).sum() / (8 * d * max(1, own.sum()))
        for own in colours == np.arange(64)[:, None]
        for d in (1, 3, 5, 7)
    ]
    assert np.allclose(describe(Correlogram(space=space), rgb), expected)
