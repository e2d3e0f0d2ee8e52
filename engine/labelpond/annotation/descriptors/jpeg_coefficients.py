"""The JPEG coefficient histogram."""

import numpy as np
from numba import njit

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.colours import BLUE_CHROMA, RED_CHROMA
from labelpond.annotation.descriptors.dct import DCT
from labelpond.annotation.descriptors.picture import Picture

RANKS = 8
VOTES = 840 // np.arange(1, RANKS + 1)  # 1/rank, as whole numbers
NEGLIGIBLE = 0.001
STEPS_PER_UNIT = 512  # scores are compared this finely, so that rounding seldom splits a tie
BASIS = DCT.astype(np.float32)


class JpegCoefficients(Descriptor):
    """192 whole numbers up to 255: Y, Cb and Cr, by vertical and by horizontal frequency.

    In each complete 8 by 8 block, the eight frequencies with the highest (u + v) |F(v, u)| get a
    vote of 1/rank. A channel's most voted frequency is 255; a flat channel stays zero.
    """

    kind = "jpeg-coefficients"

    def describe(self, picture: Picture) -> np.ndarray:
        luma, planes = picture.luma(), picture.planes()
        votes = np.zeros((3, 64), np.int64)
        if min(luma.shape) >= 8:
            for channel, plane in enumerate(_ycbcr(planes, luma)):
                _vote(_transform(plane), votes[channel])
        return (255 * votes // votes.max(axis=1, keepdims=True).clip(1)).astype(np.uint8).ravel()


@njit(cache=True, nogil=True, error_model="numpy")
def _ycbcr(planes: np.ndarray, luma: np.ndarray) -> np.ndarray:
    """Convert the complete blocks to YCbCr, rounded down and less 128.

    The axes are channel, y within a block, row of blocks and x.
    """
    rows, width = len(luma) // 8, luma.shape[1] // 8 * 8
    converted = np.empty((3, 8, rows, width), np.float32)
    for y in range(8 * rows):
        lines = (
            converted[0, y % 8, y // 8],
            converted[1, y % 8, y // 8],
            converted[2, y % 8, y // 8],
        )
        for x in range(width):
            grey = luma[y, x] / 1000
            lines[0][x] = np.floor(grey) - 128
            lines[1][x] = np.floor(BLUE_CHROMA * (planes[2, y, x] - grey))
            lines[2][x] = np.floor(RED_CHROMA * (planes[0, y, x] - grey))
    return converted


def _transform(plane: np.ndarray) -> np.ndarray:
    """Return the blocks' DCTs, as horizontal frequency by vertical frequency by blocks."""
    vertical = BASIS @ plane.reshape(8, -1)
    return (BASIS @ vertical.reshape(-1, 8).T).reshape(8, 8, -1)


@njit(cache=True, nogil=True)
def _vote(coefficients: np.ndarray, votes: np.ndarray) -> None:
    """Add each block's votes for its leading frequencies to `votes`.

    All blocks are ranked side by side. A key is a score above its frequency, so ties go low.
    """
    blocks = coefficients.shape[2]
    best, keys = np.zeros((RANKS, blocks), np.int32), np.empty(blocks, np.int32)
    for frequency in range(1, 64):
        v, u = frequency // 8, frequency % 8
        weight = np.float32((u + v) * STEPS_PER_UNIT)
        for block in range(blocks):
            size = abs(coefficients[u, v, block])
            key = np.int32(size * weight + np.float32(0.5)) << 6 | 63 - frequency
            keys[block] = key if size >= np.float32(NEGLIGIBLE) else 0
        for held in best:
            for block in range(blocks):
                pair = held[block], keys[block]
                held[block], keys[block] = max(pair[0], pair[1]), min(pair[0], pair[1])
    for rank in range(RANKS):
        for key in best[rank]:
            votes[63 - (key & 63)] += VOTES[rank] if key else 0
