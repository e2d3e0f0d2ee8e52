"""Sliding-window inference."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product

import numpy as np

from labelpond.progress import Progress

DEVIATIONS_PER_WINDOW = 8
LEAST_WEIGHT = 1e-3


def sliding_windows(
    channels: np.ndarray,
    network: Callable[[np.ndarray], np.ndarray],
    window: Sequence[int],
    overlap: float,
    progress: Progress,
) -> np.ndarray:
    """Return the network's outputs over a whole volume. Both arrays are channels by x, y and z.

    Where windows overlap, each counts by a Gaussian around its centre, since a network sees least
    at its edges. A volume smaller than the window is padded with zeros on both sides.
    """
    shape = np.array(channels.shape[1:])
    lacking = np.maximum(np.array(window) - shape, 0)
    padded = np.pad(channels, [(0, 0), *zip(lacking // 2, lacking - lacking // 2, strict=True)])
    sides = zip(padded.shape[1:], window, strict=True)
    boxes = list(product(*(_steps(length, side, overlap) for length, side in sides)))
    weights, total_weight = _gaussian(window), np.zeros(padded.shape[1:], np.float32)
    total = np.empty(0, np.float32)
    for done, box in enumerate(boxes, start=1):
        outputs = network(padded[:, *box])
        if done == 1:
            total = np.zeros((len(outputs), *total_weight.shape), np.float32)
        total[:, *box] += weights * outputs
        total_weight[box] += weights
        progress(done / len(boxes))
    total /= total_weight
    return total[:, *map(slice, lacking // 2, lacking // 2 + shape)]


def _steps(length: int, side: int, overlap: float) -> list[slice]:
    """List the windows along one axis. The last is moved back to end with the volume."""
    starts = [*range(0, length - side, max(1, int(side * (1 - overlap)))), length - side]
    return [slice(start, start + side) for start in starts]


def _gaussian(window: Sequence[int]) -> np.ndarray:
    offsets = [(np.arange(side) - (side - 1) / 2) / side * DEVIATIONS_PER_WINDOW for side in window]
    weights = reduce(np.multiply.outer, [np.exp(-(each**2) / 2) for each in offsets])
    return weights.clip(LEAST_WEIGHT).astype(np.float32)
