"""Stored voxel values as intensities or labels. Each step also says what it changed."""

from dataclasses import replace

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.volume import Volume

LARGEST_LABEL = 65_535
ROUNDING_NOISE = 0.1
FEW_LABELS = 32


def as_intensities(stored: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return float32 voxels and notes. Those that are not finite become background."""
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
    """Return uint8 or uint16 labels and notes. A mask of 0 and 255 becomes one of 0 and 1."""
    whole, notes = _rounded(stored) if stored.dtype.kind == "f" else (stored, [])
    low, high = whole.min(), whole.max()
    if low < 0 or high > LARGEST_LABEL:
        raise InputError(f"A mask holds labels from 0 up, but this one has {low:g} to {high:g}.")
    labels = whole.astype(np.uint8 if high <= 255 else np.uint16, copy=False)
    if high == 255 and np.count_nonzero(labels) == np.count_nonzero(labels == 255):
        return labels // 255, [*notes, "The mask holds 0 and 255; 255 is read as label 1."]
    if high == 255 and _is_blurred(labels):
        return labels // 128, [*notes, "The mask has soft edges; 128 and up is read as label 1."]
    return labels, notes


def values_in(mask: np.ndarray) -> list[int]:
    """Return the labels that a mask holds, ascending and without the background's 0."""
    labels = mask.ravel("K")
    return np.flatnonzero(np.bincount(labels[labels > 0])).tolist()


def holds_intensities(stored: np.ndarray) -> bool:
    """Tell a scan from a mask, by how often neighbouring voxels differ.

    Even an atlas of hundreds of labels has mostly equal neighbours.
    """
    before, after = stored[:-1], stored[1:]
    changes = np.count_nonzero(np.abs(after.astype(np.float32) - before) >= 1)
    return bool(changes > np.count_nonzero(stored) / 2) and len(np.unique(stored)) > FEW_LABELS


def colours_as_labels(channels: list[Volume]) -> Volume:
    """Turn a mask's colour channels into labels.

    Red is 1, green 2 and blue 4, and mixtures add up, so that every case agrees.
    """
    if any(len(np.unique(channel.data[channel.data > 0])) > 1 for channel in channels):
        raise InputError("Its colours cannot be told apart as labels. Save it as greyscale.")
    labels = sum((channel.data > 0) * np.uint8(1 << bit) for bit, channel in enumerate(channels))
    return replace(channels[0], data=np.asarray(labels, np.uint8))


def _is_blurred(labels: np.ndarray) -> bool:
    """Tell whether a mask is black and white with edges that JPEG or resizing has blurred."""
    counts = np.bincount(labels[labels > 0], minlength=256)
    return bool(np.count_nonzero(counts) > 8 and counts[240:].sum() > counts[16:240].sum())


def _rounded(stored: np.ndarray) -> tuple[np.ndarray, list[str]]:
    values = np.where(np.isfinite(stored), stored, 0)
    whole = np.rint(values)
    error = np.abs(values - whole).max()
    if error > ROUNDING_NOISE and values.max() <= 1 + ROUNDING_NOISE:
        note = "The mask is a probability map; voxels at 0.5 or more are read as label 1."
        return (values >= 0.5).astype(np.uint8), [note]
    return whole, ["The mask's values were rounded to whole labels."] if error else []
