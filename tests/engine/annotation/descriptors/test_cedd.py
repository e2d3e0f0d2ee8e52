import colorsys
from itertools import product

import numpy as np
import pytest

from labelpond.annotation.descriptors.cedd import Cedd
from labelpond.annotation.descriptors.palette import fuzzy_colours
from labelpond.annotation.descriptors.picture import Picture

WHITE, GREY, BLACK, PLAIN_RED, PLAIN_GREEN, PLAIN_BLUE = 0, 1, 2, 4, 13, 19


def bins(rgb):
    histogram = Cedd().describe(Picture(np.array(rgb, np.uint8))).reshape(6, 24)
    return {tuple(place): histogram[tuple(place)] for place in np.argwhere(histogram).tolist()}


@pytest.mark.parametrize(
    ("colour", "index"),
    [
        ((255, 255, 255), WHITE),
        ((128, 128, 128), GREY),
        ((0, 0, 0), BLACK),
        ((255, 0, 0), PLAIN_RED),
        ((255, 0, 40), PLAIN_RED),
        ((0, 255, 0), PLAIN_GREEN),
        ((0, 0, 255), PLAIN_BLUE),
    ],
)
def test_a_flat_colour_fills_one_bin(colour, index):
    assert bins(np.full((100, 130, 3), colour)) == {(0, index): 7}


@pytest.mark.parametrize(
    ("block", "edge"),
    [
        ([[160, 100], [100, 160]], 1),
        ([[160, 160], [100, 100]], 2),
        ([[160, 100], [160, 100]], 3),
        ([[160, 130], [130, 100]], 4),
        ([[130, 160], [100, 130]], 5),
        ([[133, 133], [127, 127]], 0),
    ],
)
def test_a_repeated_block_fills_its_edge_class(block, edge):
    assert bins(np.tile(np.array(block)[:, :, None], (40, 40, 3))) == {(edge, GREY): 7}


def test_shares_go_to_the_nearest_level():
    rgb = np.zeros((80, 80, 3))
    rgb[:8] = 255  # a tenth, nearest to level 3 at 0.114
    assert bins(rgb) == {(0, WHITE): 3, (0, BLACK): 7}


def all_48_rules(rgb):
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    corners = [5, 10, 35, 50, 70, 85, 150, 165, 195, 205, 265, 280, 315, 330]
    hues = [np.interp(360 * hue, corners, np.repeat(row, 2)[1:-1]) for row in np.eye(8)]
    vivid = np.interp(255 * saturation, [10, 75], [0, 1])
    values = [np.interp(value, [10, 75, 180, 220], row[[0, 1, 1, 2]]) for row in np.eye(3)]
    ten = np.zeros(10)
    for h, s, v in product(range(8), range(2), range(3)):
        colour = 3 + h % 7 if s and v else [BLACK, GREY, WHITE][v]
        ten[colour] += min(hues[h], [1 - vivid, vivid][s], values[v])
    s, v = np.interp([255 * saturation, value], [68, 188], [0, 1])
    shades = [min(1 - s, v), min(s, v), min(1 - s, 1 - v) + min(s, 1 - v)]
    return [*ten[:3], *np.outer(ten[3:], shades).ravel()]


def test_fuzzy_colours_follow_the_full_rule_table():
    colours = np.random.default_rng(0).uniform(0, 255, (500, 3))
    assert np.allclose(fuzzy_colours(colours.T.copy()), [all_48_rules(rgb) for rgb in colours])
