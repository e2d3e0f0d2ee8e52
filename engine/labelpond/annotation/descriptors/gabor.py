"""Gabor texture features (Manjunath and Ma, 1996), with the five scales of Zhang et al. (2000)."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.picture import Picture

SCALES, ORIENTATIONS = 5, 6
LOWEST, HIGHEST = 0.05, 0.4  # centre frequencies, in cycles a pixel
RATIO = (HIGHEST / LOWEST) ** (1 / (SCALES - 1))
# With these widths, neighbouring filters meet at half their height.
_HALF = 2 * math.log(2)
ALONG = (RATIO - 1) * HIGHEST / ((RATIO + 1) * math.sqrt(_HALF))
ACROSS = math.tan(math.pi / (2 * ORIENTATIONS)) * math.sqrt(HIGHEST**2 / _HALF - ALONG**2)
REACH = 3 * ACROSS  # beyond it, a filter passes under 0.1% of white noise's energy
FEWEST_SAMPLES = 24  # along each axis of a response, so that its mean is steady


class Band(NamedTuple):
    """The part of the centred spectrum that one filter passes."""

    rows: slice
    columns: slice
    gains: np.ndarray


class Gabor(Descriptor):
    """60 numbers: the mean and deviation of a response's magnitude, by scale and orientation.

    The finest scale comes first, and orientation 0 answers to vertical stripes. Borders are
    periodic. Each response is rebuilt from its own band of the spectrum alone, which samples the
    same magnitudes at far fewer points.
    """

    kind = "gabor"

    def describe(self, picture: Picture) -> np.ndarray:
        from scipy import fft  # slow to import

        luma = picture.luma()
        grey = (luma - np.int32(luma.mean())).astype(np.float32) / np.float32(1000)
        spectrum = fft.fft2(grey, norm="forward")
        spectrum[0, 0] = 0
        spectrum, features = fft.fftshift(spectrum), []
        for band in _bands(*luma.shape):
            passed = spectrum[band.rows, band.columns] * band.gains
            shape = [fft.next_fast_len(max(FEWEST_SAMPLES, side)) for side in passed.shape]
            magnitudes = np.abs(fft.ifft2(passed, shape, norm="forward", overwrite_x=True)).ravel()
            mean = magnitudes.mean()
            magnitudes -= mean
            features += [mean, math.sqrt(magnitudes @ magnitudes / len(magnitudes))]
        return np.array(features, np.float32)


@lru_cache(maxsize=8)
def _bands(height: int, width: int) -> list[Band]:
    return [
        _band(height, width, RATIO**scale, orientation * math.pi / ORIENTATIONS)
        for scale, orientation in np.ndindex(SCALES, ORIENTATIONS)
    ]


def _band(height: int, width: int, zoom: float, angle: float) -> Band:
    cos, sin = math.cos(angle), math.sin(angle)
    rows, v = _window(height, zoom, HIGHEST * sin)
    columns, u = _window(width, zoom, HIGHEST * cos)
    along = np.add.outer(v * (sin / ALONG), u * (cos / ALONG))
    across = np.add.outer(v * (cos / ACROSS), u * (-sin / ACROSS))
    return Band(rows, columns, zoom * np.exp(-0.5 * (along**2 + across**2)))


def _window(length: int, zoom: float, centre: float) -> tuple[slice, np.ndarray]:
    """Return the frequencies within reach along one axis, and their zoomed offsets."""
    offsets = (np.arange(length) - length // 2) * (zoom / length) - centre
    window = slice(*offsets.searchsorted([-REACH, REACH]))
    return window, offsets[window].astype(np.float32)
