"""The 24 fuzzy colours of Chatzichristofis and Boutalis (2008), and histograms over them.

The colours are white, grey and black, then a light, a plain and a dark shade of each of red,
orange, yellow, green, cyan, blue and magenta.
"""

import numpy as np
from numba import njit

COLOURS = 24
WHITE, GREY, BLACK, FIRST_SHADE = range(4)
HUES = 7
# Over these degrees each hue fades into the next; the last leads back to red.
HUE_FADES = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))


def colour_texture_histogram(
    colours: np.ndarray, textures: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """A 24-colour histogram for each texture class, each bin as the index of its nearest level.

    `colours` is blocks by RGB, `textures` blocks by classes, and `levels` classes by levels.
    """
    histogram = textures.T @ fuzzy_colours(colours)
    shares = histogram / histogram.sum()
    midpoints = (levels[:, :-1] + levels[:, 1:]) / 2
    return (shares[:, :, None] > midpoints[:, None, :]).sum(axis=2, dtype=np.uint8).ravel()


@njit(cache=True, nogil=True)
def fuzzy_colours(colours: np.ndarray) -> np.ndarray:
    """Each RGB row's weight in the 24 colours. A row's weights need not sum to 1."""
    weights = np.zeros((len(colours), COLOURS))
    for row in range(len(colours)):
        hue, saturation, value = _hsv(colours[row, 0], colours[row, 1], colours[row, 2])
        vivid = _ramp(saturation, 10, 75)
        dim, bright = 1 - _ramp(value, 10, 75), _ramp(value, 180, 220)
        middle = 1 - dim - bright
        light, plain, dark = _shades(saturation, value)
        for index, share in _hue_shares(hue):
            # Every rule adds the least of its three memberships to its colour.
            dull_share, vivid_share = min(share, 1 - vivid), min(share, vivid)
            weights[row, WHITE] += min(dull_share, bright)
            weights[row, GREY] += min(dull_share, middle)
            weights[row, BLACK] += min(dull_share, dim) + min(vivid_share, dim)
            coloured = min(vivid_share, middle) + min(vivid_share, bright)
            weights[row, FIRST_SHADE + 3 * index] += coloured * light
            weights[row, FIRST_SHADE + 3 * index + 1] += coloured * plain
            weights[row, FIRST_SHADE + 3 * index + 2] += coloured * dark
    return weights


@njit(cache=True, nogil=True)
def _ramp(x: float, start: float, end: float) -> float:
    return min(1.0, max(0.0, (x - start) / (end - start)))


@njit(cache=True, nogil=True)
def _hsv(red: float, green: float, blue: float) -> tuple[float, float, float]:
    """Hue in degrees; saturation and value from 0 to 255."""
    value = max(red, green, blue)
    chroma = value - min(red, green, blue)
    if chroma == 0:
        return 0.0, 0.0, value
    if value == red:
        sector = (green - blue) / chroma + (6 if green < blue else 0)
    elif value == green:
        sector = (blue - red) / chroma + 2
    else:
        sector = (red - green) / chroma + 4
    return 60 * sector, 255 * chroma / value, value


@njit(cache=True, nogil=True)
def _hue_shares(hue: float) -> tuple[tuple[int, float], tuple[int, float]]:
    """The two hues that an angle lies between, each with its membership."""
    index = 0
    while index < HUES - 1 and hue > HUE_FADES[index][1]:
        index += 1
    faded = _ramp(hue, *HUE_FADES[index])
    return (index, 1 - faded), ((index + 1) % HUES, faded)


@njit(cache=True, nogil=True)
def _shades(saturation: float, value: float) -> tuple[float, float, float]:
    """How light, plain and dark a colour is."""
    deep, lit = _ramp(saturation, 68, 188), _ramp(value, 68, 188)
    return min(1 - deep, lit), min(deep, lit), min(1 - deep, 1 - lit) + min(deep, 1 - lit)
