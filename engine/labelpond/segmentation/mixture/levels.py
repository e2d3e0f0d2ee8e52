"""The typical values of a fit's ordinary and abnormal voxels, and the threshold between them."""

from dataclasses import dataclass

import numpy as np

from labelpond.segmentation.mixture.fitting import MixtureFit

SUREST = 4.0  # log-odds at either level; neighbours can overrule a lone voxel, however bright


@dataclass(frozen=True)
class Levels:
    low: float
    high: float

    @classmethod
    def of(cls, fit: MixtureFit, doubtful: tuple[float, float]) -> "Levels":
        """Read the two means from a fit. Values within `doubtful` count partly towards each.

        They come from the mixture's density as a whole. Searches with different seeds agree on
        that, but not on how it divides into classes.
        """
        values, shares = fit.distribution()
        abnormal = np.interp(values, doubtful, (0, 1))
        # A trace at the range's own ends stands in for a group that has no voxels.
        low, high = (
            float((weights @ values + 1e-9 * end) / (weights.sum() + 1e-9))
            for weights, end in zip(shares * [1 - abnormal, abnormal], doubtful, strict=True)
        )
        return cls(low, high)

    @property
    def threshold(self) -> float:
        """Return the value of a voxel that is half abnormal, which blur does not move."""
        return (self.low + self.high) / 2

    def relative(self, values: np.ndarray) -> np.ndarray:
        """Rescale values so that the low level is 0 and the high one is 1."""
        return (values - self.low) / (self.high - self.low)

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        return SUREST * (2 * self.relative(values).clip(0, 1) - 1)
