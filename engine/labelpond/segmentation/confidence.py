"""The Dice to expect of a mask, judged without a reference.

Dice is 2V / (2V + E) for a volume V with E misplaced. E is estimated from the voxels that the
method was unsure of, from the thickness of the slices, and from what the field of view has cut off.
"""

from dataclasses import dataclass

import numpy as np

from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.volume import Volume

OVERCONFIDENCE = 1.5  # methods err more often than their own probabilities say
HEMISPHERE = 2 / (3 * np.sqrt(np.pi))  # its volume, over its flat face's area to the power of 1.5
CUT_MM2 = 2000  # where the view ends in this much brain, it has cut the brain
THIN_MM = 2  # the slices for which `OVERCONFIDENCE` holds
LOOSE, STRICT, MOST_SWING = 0.25, 0.75, 0.5


@dataclass(frozen=True)
class Assessment:
    confidence: float  # from 0 to 1
    flags: tuple[Flag, ...] = ()


def assess(
    probability: Volume, mask: np.ndarray, brain: np.ndarray, false_share: float | None = None
) -> Assessment:
    """Judge a mask by the probability that it was drawn from. An empty mask has confidence 0.

    All three lie on one grid, which reaches no further than the scan's field of view.
    `false_share` is the share of the mask that is probably healthy, for a method that knows it
    better than its probabilities do.
    """
    size, chances = np.count_nonzero(mask), probability.data[brain]
    if not size:
        return Assessment(0)
    if false_share is None:
        false_share = 1 - probability.data[mask].mean(dtype=float)
    missed = probability.data[brain & ~mask].sum(dtype=float)
    doubted = OVERCONFIDENCE * (missed + false_share * size)
    doubted += _blurred_voxels(mask, probability.spacing_mm)
    unseen = _unseen_voxels(mask, brain, probability.spacing_mm)
    swing = np.count_nonzero((chances > LOOSE) & (chances < STRICT)) / size
    flags = (Flag.UNSTEADY_OUTLINE,) if swing > MOST_SWING else ()
    return Assessment(round(float(2 * size / (2 * size + doubted + unseen)), 3), flags)


def _blurred_voxels(mask: np.ndarray, spacing_mm: np.ndarray) -> float:
    """A border within a thick slice is put at its nearer face, a quarter of it away on average."""
    faces = [np.count_nonzero(np.diff(mask, axis=axis)) for axis in range(mask.ndim)]
    return float(faces @ (1 - THIN_MM / spacing_mm).clip(0) / 4)


def _unseen_voxels(mask: np.ndarray, brain: np.ndarray, spacing_mm: np.ndarray) -> float:
    """Take a lesion that the view cuts to go on as a hemisphere. A lone slice is not cut."""
    unseen_mm3 = 0.0
    for axis in np.flatnonzero(np.array(mask.shape) > 1):
        face_mm2 = spacing_mm.prod() / spacing_mm[axis]
        for end in (0, -1):
            if np.count_nonzero(brain.take(end, axis)) * face_mm2 > CUT_MM2:
                unseen_mm3 += (
                    HEMISPHERE * (np.count_nonzero(mask.take(end, axis)) * face_mm2) ** 1.5
                )
    return unseen_mm3 / spacing_mm.prod()
