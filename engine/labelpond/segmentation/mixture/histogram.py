"""Intensities as a few hundred bins, so that a fit costs the same for any number of voxels."""

from dataclasses import dataclass

import numpy as np

from labelpond.errors import InputError

# This share at each end joins the outermost bin, so that a few wild voxels cannot claim the range.
TAIL = 1e-4


@dataclass(frozen=True)
class Histogram:
    shares: np.ndarray  # of the voxels, summing to 1
    start: float  # the first bin's lower edge
    width: float

    @classmethod
    def of(cls, values: np.ndarray, bins: int) -> "Histogram":
        """Count the values into at most `bins` bins, or raise `InputError` if they do not vary."""
        ordered = np.sort(values, axis=None)
        if ordered.size == 0 or ordered[0] == ordered[-1]:
            raise InputError("The image has one intensity only, so there is nothing to separate.")
        skipped = int(TAIL * ordered.size)
        if ordered[skipped] < ordered[-1 - skipped]:
            ordered = ordered.clip(ordered[skipped], ordered[-1 - skipped])
        start, width, count = _layout(ordered, bins)
        inner_edges = (start + width * np.arange(1, count)).astype(np.result_type(ordered, "f4"))
        counts = np.diff(np.searchsorted(ordered, inner_edges), prepend=0, append=ordered.size)
        return cls(counts / ordered.size, start, width)

    @property
    def span(self) -> float:
        return self.width * len(self.shares)

    @property
    def positions(self) -> np.ndarray:
        """Return the bins' centres from 0 to 1, so that no fit depends on the bit depth."""
        return (np.arange(len(self.shares)) + 0.5) / len(self.shares)

    def intensity(self, position: np.ndarray) -> np.ndarray:
        return self.start + self.span * position


def _layout(ordered: np.ndarray, bins: int) -> tuple[float, float, int]:
    """Return the bins' start, width and count.

    Each bin holds equally many grey levels, or the histogram would be a comb.
    """
    levels = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]).astype(float)
    extent = levels[-1] - levels[0]
    steps = round(extent / max(np.diff(levels).min(), extent * 1e-6))
    step, levels_per_bin = extent / steps, steps // bins + 1
    return levels[0] - step / 2, step * levels_per_bin, steps // levels_per_bin + 1
