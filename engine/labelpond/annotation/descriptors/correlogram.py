"""The auto colour correlogram (Huang, Kumar, Mitra, Zhu and Zabih, 1997)."""

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture, Space

COLOURS = 64
BITS = {"rgb": (2, 2, 2), "hsv": (3, 2, 1)}
RADII = (1, 3, 5, 7)
MARGIN = max(RADII)


def _half_ring(radius: int) -> list[tuple[int, int]]:
    """List the steps (down, right) to this chessboard distance, one of each opposite pair."""
    steps = [(down, right) for down in range(radius + 1) for right in range(-radius, radius + 1)]
    return [step for step in steps if max(map(abs, step)) == radius and step > (0, 0)]


# Each row is a ring's number and a step.
STEPS = np.array(
    [(ring, *step) for ring, radius in enumerate(RADII) for step in _half_ring(radius)]
)


class Correlogram(Descriptor):
    """256 shares: for each of 64 colours, how often it recurs 1, 3, 5 and 7 pixels away.

    Beyond the photo's edge nothing matches.
    """

    kind = "correlogram"

    space: Space = Field(
        "hsv", description="The 64 colours: 8 by 4 by 2 steps of HSV, or 4 by 4 by 4 of RGB."
    )

    def describe(self, picture: Picture) -> np.ndarray:
        colours = _padded_colours(picture.planes(self.space), *BITS[self.space])
        counts = _count_matches(colours)
        chances = 4 * np.array(RADII) * counts[:, -1:].clip(1)
        return (counts[:, :-1] / chances).astype(np.float32).ravel()


@njit(cache=True, nogil=True)
def _padded_colours(planes: np.ndarray, first: int, second: int, third: int) -> np.ndarray:
    """Return each pixel's colour, with a margin at the sides and below that matches none."""
    _, height, width = planes.shape
    colours = np.full((height + MARGIN, width + 2 * MARGIN), COLOURS, np.uint8)
    for y in range(height):
        line = colours[y, MARGIN:]
        for x in range(width):
            leading = planes[0, y, x] >> 8 - first << second | planes[1, y, x] >> 8 - second
            line[x] = leading << third | planes[2, y, x] >> 8 - third
    return colours


@njit(cache=True, nogil=True)
def _count_matches(colours: np.ndarray) -> np.ndarray:
    """Count each colour's unordered pairs at each radius, and in a last column its pixels."""
    width = colours.shape[1] - 2 * MARGIN
    counts = np.zeros((COLOURS, len(RADII) + 1), np.int64)
    matches = np.empty((len(RADII), width), np.uint8)
    for y in range(len(colours) - MARGIN):
        line = colours[y, MARGIN:]
        matches[:] = 0
        for step in range(len(STEPS)):
            ring, other = (
                matches[STEPS[step, 0]],
                colours[y + STEPS[step, 1], MARGIN + STEPS[step, 2] :],
            )
            for x in range(width):
                ring[x] += line[x] == other[x]
        for x in range(width):
            colour = line[x]
            for index in range(len(RADII)):
                counts[colour, index] += matches[index, x]
            counts[colour, len(RADII)] += 1
    return counts
