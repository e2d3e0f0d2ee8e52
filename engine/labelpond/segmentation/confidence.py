"""The Dice to expect of a mask, judged without a reference."""

import numpy as np

from labelpond.segmentation.grids import within

RIM_MM = 3.0
WRONG_SHARE = 0.45  # of the rim's volume: the border is usually a millimetre or so out


def expected_dice(mask: np.ndarray, spacing_mm: np.ndarray) -> float:
    """Return a value from 0 to 1, which is 0 for an empty mask. Small, ragged masks score low."""
    size = np.count_nonzero(mask)
    if not size:
        return 0.0
    rim = np.count_nonzero(within(mask, RIM_MM, spacing_mm)) - size
    return 2 * size / (2 * size + WRONG_SHARE * rim)
