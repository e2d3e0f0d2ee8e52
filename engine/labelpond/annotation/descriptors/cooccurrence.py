"""Co-occurrence statistics (Haralick, Shanmugam and Dinstein, 1973) of a grid's cells."""

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.cells import spans
from labelpond.annotation.descriptors.picture import Picture

LEVELS = 8
STATISTICS = 7


class Cooccurrence(Descriptor):
    """For each cell, row by row, seven statistics of red, then of green, then of blue; float16.

    They are the angular second moment, contrast, correlation, variance, inverse difference moment,
    sum average and entropy of the pairs of levels, out of 8, that touch within the cell.
    """

    kind = "cooccurrence"

    cells: int = Field(5, ge=2, le=32, description="How many cells lie along each side.")

    @property
    def cell_width(self) -> int:
        return 3 * STATISTICS

    def describe(self, picture: Picture) -> np.ndarray:
        down, across = spans(self.cells, picture.height), spans(self.cells, picture.width)
        return _describe_cells(picture.shared(_levels), down, across).astype(np.float16).ravel()


def _levels(picture: Picture) -> np.ndarray:
    return picture.planes() // np.uint8(256 // LEVELS)


@njit(cache=True, nogil=True)
def _describe_cells(levels: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    statistics = np.empty((len(down), len(across), 3, STATISTICS), np.float32)
    counts = np.empty((4, LEVELS * LEVELS), np.uint32)
    for row, column, channel in np.ndindex(len(down), len(across), 3):
        counts[:] = 0
        top, bottom, left, right = down[row, 0], down[row, 1], across[column, 0], across[column, 1]
        _count_pairs(levels[channel], top, bottom, left, right, counts)
        _summarise(counts, statistics[row, column, channel])
    return statistics


@njit(cache=True, nogil=True)
def _count_pairs(
    levels: np.ndarray, top: int, bottom: int, left: int, right: int, counts: np.ndarray
) -> None:
    """Count a cell's pairs of neighbouring levels into `counts`.

    Each direction has its own table, so that one count need not wait for the last.
    """
    size, last = np.uint8(LEVELS), levels[bottom - 1, left:right]
    for y in range(top, bottom - 1):
        line, below = levels[y, left:right], levels[y + 1, left:right]
        a, c = line[0], below[0]
        counts[0, size * a + c] += 1
        for x in range(1, len(line)):
            b, d = line[x], below[x]  # a, b over c, d
            counts[0, size * b + d] += 1
            counts[1, size * a + b] += 1
            counts[2, size * a + d] += 1
            counts[3, size * b + c] += 1
            a, c = b, d
    for x in range(1, len(last)):
        counts[1, size * last[x - 1] + last[x]] += 1
    if bottom - top == right - left == 1:  # a lone pixel counts as flat
        counts[0, size * last[0] + last[0]] = 1


@njit(cache=True, nogil=True, error_model="numpy")
def _summarise(counts: np.ndarray, statistics: np.ndarray) -> None:
    """Write Haralick's statistics into `statistics`, counting each pair in both orders."""
    pooled, total = counts[0], np.int64(0)
    for pair in range(LEVELS * LEVELS):
        pooled[pair] += counts[1, pair] + counts[2, pair] + counts[3, pair]
        total += np.int64(pooled[pair])
    energy, contrast, closeness, sums, squares, entropy = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(LEVELS):
        for j in range(i + 1):
            both = pooled[LEVELS * i + j] + pooled[LEVELS * j + i]
            if both:
                entry = both / (2 * total)
                share = entry if i == j else 2 * entry  # with its mirror image
                energy += share * entry
                contrast += share * (i - j) * (i - j)
                closeness += share / (1 + (i - j) * (i - j))
                sums += share * (i + j)
                squares += share * (i * i + j * j)
                entropy -= share * np.log(entry)
    variance = squares / 2 - sums * sums / 4
    correlation = 1 - contrast / (2 * variance) if variance > 0 else 1.0
    values = (energy, contrast, correlation, variance, closeness, sums, entropy)
    for index in range(STATISTICS):
        statistics[index] = values[index]
