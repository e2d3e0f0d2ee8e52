"""A decoded photo, and the steps that several descriptors share."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, TypeVar

import numpy as np

from labelpond.annotation.descriptors.colours import hsv_planes, luma_thousandths, split_planes

Space = Literal["rgb", "hsv"]
Result = TypeVar("Result")


class Picture:
    def __init__(self, rgb: np.ndarray) -> None:
        """Wrap an upright photo. `rgb` is uint8, height by width by 3."""
        self.rgb = np.require(rgb, requirements=["C", "W"])
        self.height, self.width = rgb.shape[:2]
        self._results: dict[Hashable, Any] = {}

    def shared(self, step: Callable[..., Result], *arguments: Hashable) -> Result:
        """Compute `step(self, *arguments)` once for all descriptors, which must not change it."""
        key = (step, *arguments)
        if key not in self._results:
            self._results[key] = step(self, *arguments)
        return self._results[key]

    def planes(self, space: Space = "rgb") -> np.ndarray:
        """Return the colour planes as uint8, 3 by height by width."""
        return self.shared(_planes, space)

    def luma(self) -> np.ndarray:
        """Return the luma as int32, height by width, in thousandths of a grey level."""
        return self.shared(_luma)


def _planes(picture: Picture, space: Space) -> np.ndarray:
    if space == "hsv":
        return hsv_planes(picture.planes())
    return split_planes(picture.rgb.ravel()).reshape(3, picture.height, picture.width)


def _luma(picture: Picture) -> np.ndarray:
    return luma_thousandths(picture.planes())
