"""The MPEG-7 colour layout (Kasutani and Yamada, 2001)."""

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.cells import cell_means
from labelpond.annotation.descriptors.colours import BLUE_CHROMA, RED_CHROMA, luma_of
from labelpond.annotation.descriptors.dct import DCT
from labelpond.annotation.descriptors.picture import Picture

LUMA_VALUES, CHROMA_VALUES = 21, 6
ZIGZAG = np.array(
    [8 * v + u for v, u in sorted(np.ndindex(8, 8), key=lambda at: (sum(at), at[1 - sum(at) % 2]))]
)
# Each quantiser is a broken line through these knots: inputs, then outputs.
LUMA_MEAN = (0, 64, 96, 160, 192, 256), (0, 16, 32, 96, 112, 128)
CHROMA_MEAN = (64, 96, 112, 144, 160, 192), (0, 8, 16, 48, 56, 64)
DETAIL = (0, 64, 128, 256), (0, 64, 96, 128)


class ColorLayout(Descriptor):
    """33 whole numbers up to 63: the lowest frequencies of an 8 by 8 thumbnail.

    They are 21 of Y, 6 of Cb and 6 of Cr, each in zigzag order and so with its mean first.
    """

    kind = "color-layout"

    def describe(self, picture: Picture) -> np.ndarray:
        thumbnail = _studio_ycbcr(cell_means(picture.planes(), 8, 8))
        spectra = np.rint(DCT @ thumbnail @ DCT.T).reshape(3, 64)[:, ZIGZAG[:LUMA_VALUES]]
        means = spectra[:, 0] // 8
        spectra[0] //= 2
        levels = (128 + np.sign(spectra) * np.floor(np.interp(np.abs(spectra), *DETAIL))) // 8
        levels = levels.clip(max=31)
        levels[0, 0] = np.interp(means[0], *LUMA_MEAN) // 2
        levels[1:, 0] = np.floor(np.interp(means[1:], *CHROMA_MEAN)).clip(max=63)
        return np.concatenate([levels[0], *levels[1:, :CHROMA_VALUES]]).astype(np.uint8)


def _studio_ycbcr(rgb: np.ndarray) -> np.ndarray:
    luma = luma_of(rgb)
    planes = [
        16 + 219 / 256 * luma,
        128 + 224 / 256 * BLUE_CHROMA * (rgb[2] - luma),
        128 + 224 / 256 * RED_CHROMA * (rgb[0] - luma),
    ]
    # A grey's chroma is exactly 128, which rounding must not push down to 127.
    return np.floor(np.array(planes) + 1e-9)
