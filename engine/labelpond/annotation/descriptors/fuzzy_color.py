"""The fuzzy colour histogram."""

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture

STEPS = 25 + 51 * np.arange(5)
CENTRES = STEPS[np.indices((5, 5, 5))[::-1].reshape(3, -1)].astype(np.float32)  # RGB by bins

# Colours are gathered in boxes of 8 by 8 by 8 levels. Each box has a home: its closest bin.
BOXES = 32
HOME_STEPS = np.abs(8 * np.arange(BOXES)[:, None] + 3.5 - STEPS).argmin(axis=1)
SQUARES_FROM_HOME = ((np.arange(256) - STEPS[HOME_STEPS].repeat(8)) ** 2).astype(np.uint16)
WEIGHT_BY_SQUARE = 1 / np.sqrt(1 + np.arange(3 * int(SQUARES_FROM_HOME.max()) + 1))


class FuzzyColor(Descriptor):
    """125 whole numbers up to 255, for 5 by 5 by 5 colours with red changing fastest.

    Every pixel gives every bin 1 / sqrt(1 + d²), where d is their distance in RGB. That curve is
    sharp only near a bin. So a pixel's closest bin gets its exact weight, and the others that of
    the mean of the pixels in its box, which moves no value by more than 1.
    """

    kind = "fuzzy-color"

    def describe(self, picture: Picture) -> np.ndarray:
        histogram = _spread(*_gather(picture.rgb.ravel()))
        return (255 * (histogram / histogram.max())).astype(np.uint8)


@njit(cache=True, nogil=True)
def _gather(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each box's pixel count and RGB sums, and the weight that it gives its closest bin."""
    sums, at_home = np.zeros((BOXES**3, 4), np.uint32), np.zeros(BOXES**3)
    for index in range(len(pixels) // 3):
        red, green, blue = pixels[3 * index], pixels[3 * index + 1], pixels[3 * index + 2]
        box = np.uint32((red >> 3) + BOXES * (green >> 3) + BOXES**2 * (blue >> 3))
        sums[box, 0] += 1
        sums[box, 1] += red
        sums[box, 2] += green
        sums[box, 3] += blue
        square = SQUARES_FROM_HOME[red] + SQUARES_FROM_HOME[green] + SQUARES_FROM_HOME[blue]
        at_home[box] += WEIGHT_BY_SQUARE[square]
    return sums, at_home


@njit(cache=True, nogil=True, error_model="numpy")
def _spread(sums: np.ndarray, at_home: np.ndarray) -> np.ndarray:
    histogram = np.zeros(CENTRES.shape[1])
    for box in range(len(sums)):
        if not sums[box, 0]:
            continue
        home = HOME_STEPS[box % BOXES] + 5 * HOME_STEPS[box // BOXES % BOXES]
        home += 25 * HOME_STEPS[box // BOXES**2]
        exact, count = histogram[home] + at_home[box], np.float32(sums[box, 0])
        red = np.float32(sums[box, 1]) / count
        green = np.float32(sums[box, 2]) / count
        blue = np.float32(sums[box, 3]) / count
        for index in range(len(histogram)):
            r, g, b = red - CENTRES[0, index], green - CENTRES[1, index], blue - CENTRES[2, index]
            histogram[index] += count / np.sqrt(np.float32(1) + r * r + g * g + b * b)
        histogram[home] = exact
    return histogram
