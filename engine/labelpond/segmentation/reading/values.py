"""Stored voxel values as intensities or labels. Each step also says what it changed."""

import numpy as np

from labelpond.errors import InputError

LARGEST_LABEL = 65_535
ROUNDING_NOISE = 0.1


def as_intensities(stored: np.ndarray) -> tuple[np.ndarray, list[str]]:
    with np.errstate(over="ignore"):
        data = stored.astype(np.float32, copy=False)
    if stored.dtype.kind != "f" or (finite := np.isfinite(data)).all():
        return data, []
    corners = np.ix_([0, -1], [0, -1], [0, -1])
    known = np.sort(data[corners][finite[corners]])
    background = known[len(known) // 2] if len(known) else np.float32(0)
    note = f"{finite.size - finite.sum():,} voxels that are not numbers became background."
    return np.where(finite, data, background), [note]


def as_labels(stored: np.ndarray) -> tuple[np.ndarray, list[str]]:
    whole, notes = _rounded(stored) if stored.dtype.kind == "f" else (stored, [])
    low, high = whole.min(), whole.max()
    if low < 0 or high > LARGEST_LABEL:
        raise InputError(f"A mask holds labels from 0 up, but this one has {low:g} to {high:g}.")
    labels = whole.astype(np.uint8 if high <= 255 else np.uint16, copy=False)
    if high == 255 and np.count_nonzero(labels) == np.count_nonzero(labels == 255):
        return labels // 255, [*notes, "The mask holds 0 and 255; 255 is read as label 1."]
    return labels, notes


def _rounded(stored: np.ndarray) -> tuple[np.ndarray, list[str]]:
    values = np.where(np.isfinite(stored), stored, 0)
    whole = np.rint(values)
    error = np.abs(values - whole).max()
    if error > ROUNDING_NOISE and values.max() <= 1 + ROUNDING_NOISE:
        note = "The mask is a probability map; voxels at 0.5 or more are read as label 1."
        return (values >= 0.5).astype(np.uint8), [note]
    return whole, ["The mask's values were rounded to whole labels."] if error else []
