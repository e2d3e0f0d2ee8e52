"""The fuzzy colour and texture histogram (Chatzichristofis and Boutalis, 2008)."""

import math

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.colours import luma_of
from labelpond.annotation.descriptors.palette import block_cells, colour_texture_histogram, ramp
from labelpond.annotation.descriptors.picture import Picture

_FLAT = (130, 9317, 22434, 43121, 83169, 101431, 174841, 224480)
_HORIZONTAL = (130, 9317, 22434, 43121, 83169, 151431, 174841, 224480)
_MIDDLE = (240, 17322, 39114, 69334, 79122, 90980, 161796, 184730)
_BUSY = (180, 23730, 41457, 53919, 69122, 81980, 91796, 124730)
LEVELS = np.array([_FLAT, _HORIZONTAL, *[_MIDDLE] * 4, _BUSY, _BUSY]) / 1e6


class Fcth(Descriptor):
    """192 whole numbers from 0 to 7: 24 colours for each of eight texture classes.

    The classes are flat, horizontal, vertical and both, first with low and then with high energy.
    """

    kind = "fcth"

    def describe(self, picture: Picture) -> np.ndarray:
        cells = block_cells(picture, 4)
        return colour_texture_histogram(cells, 4, _texture_classes(luma_of(cells)), LEVELS)


@njit(cache=True, nogil=True)
def _texture_classes(luma: np.ndarray) -> np.ndarray:
    """Return the membership of each block of 4 by 4 cells in each texture class."""
    classes = np.zeros((luma.size // 16, 8))
    for block, (row, column) in enumerate(np.ndindex(len(luma) // 4, luma.shape[1] // 4)):
        horizontal, vertical, diagonal = _haar_details(luma, 4 * row, 4 * column)
        h, v, d = ramp(horizontal, 20, 80), ramp(vertical, 20, 90), ramp(diagonal, 20, 90)
        for bits in range(8):
            classes[block, bits] = min(
                h if bits & 1 else 1 - h, v if bits & 2 else 1 - v, d if bits & 4 else 1 - d
            )
    return classes


@njit(cache=True, nogil=True)
def _haar_details(luma: np.ndarray, top: int, left: int) -> tuple[float, float, float]:
    """Return the root mean square of each Haar detail over a block's four quarters."""
    horizontal = vertical = diagonal = 0.0
    for quad in range(4):
        y, x = top + quad // 2 * 2, left + quad % 2 * 2
        a, b, c, d = luma[y, x], luma[y, x + 1], luma[y + 1, x], luma[y + 1, x + 1]
        horizontal += (a + b - c - d) ** 2
        vertical += (a - b + c - d) ** 2
        diagonal += (a - b - c + d) ** 2
    return math.sqrt(horizontal / 4), math.sqrt(vertical / 4), math.sqrt(diagonal / 4)
