"""Colour spaces. A photo's planes are uint8, 3 by height by width."""

from typing import Any

import numpy as np
from numba import njit

# In thousandths, so that the luma of whole numbers is exact and equal greys tie.
LUMA = (299, 587, 114)
BLUE_CHROMA, RED_CHROMA = 0.564, 0.713
Real = Any  # float32 or float64


def luma_of(channels: np.ndarray) -> np.ndarray:
    """Return the luma, from 0 to 255, of red, green and blue along the first axis."""
    return (np.dot(LUMA, channels.reshape(3, -1)) / 1000).reshape(channels.shape[1:])


@njit(cache=True, nogil=True)
def split_planes(pixels: np.ndarray) -> np.ndarray:
    """Split interleaved RGB bytes into an array of 3 by pixels."""
    planes = np.empty((3, len(pixels) // 3), np.uint8)
    for index in range(planes.shape[1]):
        planes[0, index] = pixels[3 * index]
        planes[1, index] = pixels[3 * index + 1]
        planes[2, index] = pixels[3 * index + 2]
    return planes


@njit(cache=True, nogil=True)
def luma_thousandths(planes: np.ndarray) -> np.ndarray:
    luma = np.empty((planes.shape[1], planes.shape[2]), np.int32)
    for y in range(len(luma)):
        for x in range(luma.shape[1]):
            red, green, blue = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            luma[y, x] = LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
    return luma


@njit(cache=True, nogil=True, error_model="numpy")
def hsv(red: Real, green: Real, blue: Real, turn: Real) -> tuple[Real, Real, Real]:
    """Return hue from 0 up to `turn` (0 for greys), and saturation and value from 0 to 255.

    It keeps its arguments' precision: float32 fits twice as many pixels in a vector register.
    """
    value = max(red, max(green, blue))
    chroma = value - min(red, min(green, blue))
    whole, tiny = np.float32(6) * chroma, np.float32(1e-20)
    if value == red:
        angle = green - blue + (whole if green < blue else np.float32(0))
    elif value == green:
        angle = blue - red + np.float32(2) * chroma
    else:
        angle = red - green + np.float32(4) * chroma
    return turn * angle / (whole + tiny), np.float32(255) * chroma / (value + tiny), value


@njit(cache=True, nogil=True, error_model="numpy")
def hsv_planes(planes: np.ndarray) -> np.ndarray:
    """Convert RGB planes to uint8 HSV planes, rounding down, with hue in 256ths of a turn."""
    converted = np.empty(planes.shape, np.uint8)
    for y in range(planes.shape[1]):
        red, green, blue = planes[0, y], planes[1, y], planes[2, y]
        hues, saturations, values = converted[0, y], converted[1, y], converted[2, y]
        for x in range(len(red)):
            hues[x], saturations[x], values[x] = hsv(
                np.float32(red[x]), np.float32(green[x]), np.float32(blue[x]), np.float32(256)
            )
    return converted
