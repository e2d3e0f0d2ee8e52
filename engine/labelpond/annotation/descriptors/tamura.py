"""Coarseness, contrast and directionality (Tamura, Mori and Yamawaki, 1978)."""

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture

SCALES = 5
MARGIN = 2**SCALES
DIRECTIONS = 16
WEAKEST_GRADIENT = 12
# The slopes at which one direction gives way to the next, within a quarter turn.
SLOPES = np.tan((np.arange(DIRECTIONS // 2) + 0.5) * np.pi / DIRECTIONS).astype(np.float32)


class Tamura(Descriptor):
    """18 numbers: coarseness in pixels, contrast in grey levels, and shares of 16 edge directions.

    Direction 0 is a horizontal edge and 8 a vertical one; 4 rises to the right.
    """

    kind = "tamura"

    def describe(self, picture: Picture) -> np.ndarray:
        luma = picture.luma()
        coarseness = _coarseness(_summed_areas(np.pad(luma, MARGIN, "edge")))
        edges = _direction_counts(luma)[:DIRECTIONS]
        return np.array([coarseness, _contrast(luma), *edges / max(1, edges.sum())], np.float32)


@njit(cache=True, nogil=True)
def _summed_areas(luma: np.ndarray) -> np.ndarray:
    """Return the summed-area table.

    The sums wrap around, but differences between them that fit 32 bits are still right.
    """
    table = np.zeros((len(luma) + 1, luma.shape[1] + 1), np.int32)
    for y in range(len(luma)):
        above, line, total = table[y, 1:], table[y + 1, 1:], 0
        for x in range(len(line)):
            total += luma[y, x]
            line[x] = above[x] + total
    return table


@njit(cache=True, nogil=True)
def _coarseness(table: np.ndarray) -> float:
    """Return the mean side of the adjoining squares that differ most at a pixel.

    Ties go to the larger.
    """
    height, width = len(table) - 2 * MARGIN - 1, table.shape[1] - 2 * MARGIN - 1
    strongest, sides, total = np.empty(width, np.int32), np.empty(width, np.int32), 0
    for y in range(MARGIN, MARGIN + height):
        strongest[:] = 0
        for scale in range(1, SCALES + 1):
            _try_squares(table, y, 1 << scale, strongest, sides)
        for x in range(width):
            total += sides[x]
    return total / (height * width)


@njit(cache=True, nogil=True)
def _try_squares(
    table: np.ndarray, y: int, side: int, strongest: np.ndarray, sides: np.ndarray
) -> None:
    half, weight = side // 2, np.int32((MARGIN // side) ** 2)
    for x in range(len(sides)):
        # Unsigned indices spare the check for negative ones, which would stop vectorisation.
        at = MARGIN + x
        far_left, left, middle = np.uint64(at - side), np.uint64(at - half), np.uint64(at)
        right, far_right = np.uint64(at + half), np.uint64(at + side)
        across = table[y + half, far_right] - 2 * table[y + half, middle]
        across += table[y + half, far_left] - table[y - half, far_left]
        across -= table[y - half, far_right] - 2 * table[y - half, middle]
        down = table[y + side, right] - 2 * table[y, right] + table[y - side, right]
        down -= table[y + side, left] - 2 * table[y, left] + table[y - side, left]
        gap = np.int32(max(np.abs(np.int32(across)), np.abs(np.int32(down))) * weight)
        sides[x] = side if gap >= strongest[x] else sides[x]
        strongest[x] = max(gap, strongest[x])


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _contrast(luma: np.ndarray) -> float:
    values, total, second, fourth = luma.reshape(luma.size), 0, 0.0, 0.0
    for index in range(len(values)):
        total += values[index]
    mean = total / len(values)
    for index in range(len(values)):
        square = (values[index] - mean) * (values[index] - mean)
        second += square
        fourth += square * square
    return second / len(values) / (fourth / len(values)) ** 0.25 / 1000 if second else 0.0


@njit(cache=True, nogil=True)
def _direction_counts(luma: np.ndarray) -> np.ndarray:
    """Count the interior pixels in each direction, and last those on no edge."""
    counts, bins = (
        np.zeros(DIRECTIONS + 1, np.int64),
        np.empty(max(0, luma.shape[1] - 2), np.uint32),
    )
    for y in range(len(luma) - 2):
        top, middle, bottom = luma[y], luma[y + 1], luma[y + 2]
        for x in range(len(bins)):
            rising, falling = top[x + 2] - bottom[x], bottom[x + 2] - top[x]
            across = np.float32(np.int32(rising + falling + middle[x + 2] - middle[x]))
            up = np.float32(np.int32(rising - falling + top[x + 1] - bottom[x + 1]))
            steps = np.float32(0)
            for slope in range(len(SLOPES)):
                steps += np.float32(1) if abs(across) > SLOPES[slope] * abs(up) else np.float32(0)
            turned = np.int32(-steps if across * up > 0 else steps) & DIRECTIONS - 1
            weak = abs(across) + abs(up) < np.float32(2000 * WEAKEST_GRADIENT)
            bins[x] = DIRECTIONS if weak else turned
        for x in range(len(bins)):
            counts[bins[x]] += 1
    return counts
