"""The colour and edge directivity descriptor (Chatzichristofis and Boutalis, 2008)."""

import math

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.colours import luma_of
from labelpond.annotation.descriptors.palette import block_cells, colour_texture_histogram
from labelpond.annotation.descriptors.picture import Picture

WEAKEST_EDGE = 14
# The share of a block's strongest response that each kind of edge must pass.
EDGE_SHARES = (0.68, 0.98, 0.98, 0.98, 0.98)

_FLAT = (180, 23730, 61457, 113919, 179122, 260980, 341796, 554730)
_UNDIRECTED = (209, 22491, 60251, 120706, 181128, 234132, 325661, 520702)
_STRAIGHT = (405, 4878, 10882, 18167, 27043, 38129, 52675, 79555)
_DIAGONAL = (969, 10725, 24161, 41556, 62896, 93066, 136976, 262898)
LEVELS = np.array([_FLAT, _UNDIRECTED, _STRAIGHT, _STRAIGHT, _DIAGONAL, _DIAGONAL]) / 1e6


class Cedd(Descriptor):
    """144 whole numbers from 0 to 7: 24 colours for each of six edge classes.

    The classes are no edge, non-directional, horizontal, vertical, 45 and 135 degrees. The blocks
    cover the whole photo, so they may differ in size by a pixel or two.
    """

    kind = "cedd"

    def describe(self, picture: Picture) -> np.ndarray:
        cells = block_cells(picture, 2)
        return colour_texture_histogram(cells, 2, _edge_classes(luma_of(cells)), LEVELS)


@njit(cache=True, nogil=True)
def _edge_classes(luma: np.ndarray) -> np.ndarray:
    """Return the active classes of each block of 2 by 2 cells."""
    classes = np.zeros((luma.size // 4, 6))
    for block, (row, column) in enumerate(np.ndindex(len(luma) // 2, luma.shape[1] // 2)):
        y, x = 2 * row, 2 * column
        responses = _edge_responses(luma[y, x], luma[y, x + 1], luma[y + 1, x], luma[y + 1, x + 1])
        strongest = max(responses)
        if strongest < WEAKEST_EDGE:
            classes[block, 0] = 1
        else:
            for edge, response in enumerate(responses):
                classes[block, edge + 1] = response > EDGE_SHARES[edge] * strongest
    return classes


@njit(cache=True, nogil=True)
def _edge_responses(a: float, b: float, c: float, d: float) -> tuple[float, ...]:
    """Return the five edge filters' responses to the cells a, b over c, d."""
    return (
        2 * abs(a - b - c + d),
        abs(a + b - c - d),
        abs(a - b + c - d),
        math.sqrt(2) * abs(a - d),
        math.sqrt(2) * abs(b - c),
    )
