"""A decoded photo, and the steps that several descriptors share."""

import numpy as np


class Picture:
    def __init__(self, rgb: np.ndarray) -> None:
        """`rgb` is uint8, height by width by 3, upright."""
        self.rgb = rgb
