"""The 24 fuzzy colours of Chatzichristofis and Boutalis (2008), and histograms over them.

The colours are white, grey and black, then a light, a plain and a dark shade of each of red,
orange, yellow, green, cyan, blue and magenta.
"""

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.cells import cell_means
from labelpond.annotation.descriptors.colours import hsv
from labelpond.annotation.descriptors.picture import Picture

BLOCKS_PER_SIDE = 40
COLOURS = 24
WHITE, GREY, BLACK, FIRST_SHADE = range(4)
HUES = 7
# Over these degrees each hue fades into the next; the last leads back to red.
HUE_FADES = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))


def block_cells(picture: Picture, side: int) -> np.ndarray:
    """Return the mean RGB, 3 by rows by columns, of up to 40 by 40 blocks of `side`² cells."""
    rows, columns = (
        side * max(1, min(BLOCKS_PER_SIDE, pixels // side))
        for pixels in (picture.height, picture.width)
    )
    return cell_means(picture.planes(), rows, columns)


def colour_texture_histogram(
    cells: np.ndarray, side: int, textures: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Return a 24-colour histogram for each texture class, with each bin as its nearest level.

    `cells` is RGB by rows by columns, of which `side` by `side` make a block. `textures` is blocks
    by classes, and `levels` classes by levels.
    """
    histogram = textures.T @ fuzzy_colours(_block_colours(cells, side))
    shares = histogram / histogram.sum()
    midpoints = (levels[:, :-1] + levels[:, 1:]) / 2
    return (shares[:, :, None] > midpoints[:, None, :]).sum(axis=2, dtype=np.uint8).ravel()


@njit(cache=True, nogil=True)
def _block_colours(cells: np.ndarray, side: int) -> np.ndarray:
    rows, columns = cells.shape[1] // side, cells.shape[2] // side
    colours, share = np.zeros((3, rows * columns)), 1 / side**2
    for channel in range(3):
        for y in range(cells.shape[1]):
            blocks = colours[channel, y // side * columns :]
            for offset in range(side):
                line = cells[channel, y, offset:]
                for column in range(columns):
                    blocks[column] += line[side * column] * share
    return colours


@njit(cache=True, nogil=True)
def fuzzy_colours(colours: np.ndarray) -> np.ndarray:
    """Turn RGB by blocks into blocks by 24 weights. A block's weights need not sum to 1."""
    weights = np.zeros((colours.shape[1], COLOURS))
    for row in range(len(weights)):
        hue, saturation, value = hsv(colours[0, row], colours[1, row], colours[2, row], 360.0)
        vivid = ramp(saturation, 10, 75)
        dim, bright = 1 - ramp(value, 10, 75), ramp(value, 180, 220)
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
def ramp(x: float, start: float, end: float) -> float:
    return min(1.0, max(0.0, (x - start) / (end - start)))


@njit(cache=True, nogil=True)
def _hue_shares(hue: float) -> tuple[tuple[int, float], tuple[int, float]]:
    """Return the two hues that an angle lies between, each with its membership."""
    index = 0
    while index < HUES - 1 and hue > HUE_FADES[index][1]:
        index += 1
    faded = ramp(hue, *HUE_FADES[index])
    return (index, 1 - faded), ((index + 1) % HUES, faded)


@njit(cache=True, nogil=True)
def _shades(saturation: float, value: float) -> tuple[float, float, float]:
    """Return how light, plain and dark a colour is."""
    deep, lit = ramp(saturation, 68, 188), ramp(value, 68, 188)
    return min(1 - deep, lit), min(deep, lit), min(1 - deep, 1 - lit) + min(deep, 1 - lit)
