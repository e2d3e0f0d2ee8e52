"""Masks travel to and from the editor as runs of equal voxels, first axis fastest."""

import zlib
from math import prod

import numpy as np

from labelpond.errors import InputError

PAINTED = 1 << 16  # the bit, above a run's label, that says that it was set by hand


def decode_mask(content: bytes, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Turn deflated 32-bit pairs of a length and a label into the labels and the painted voxels."""
    try:
        pairs = zlib.decompressobj().decompress(content, 8 * prod(shape) + 8)
        lengths, codes = np.frombuffer(pairs, "<u4").reshape(-1, 2).T
    except (zlib.error, ValueError) as error:
        raise InputError("The mask did not arrive whole. Try again.") from error
    if lengths.sum() != prod(shape):
        raise InputError("The mask does not fit the scan.")
    labels = np.repeat(codes.astype(np.uint16), lengths)
    painted = np.repeat(codes >= PAINTED, lengths)
    return labels.reshape(shape, order="F"), painted.reshape(shape, order="F")


def encode_changes(before: np.ndarray, after: np.ndarray) -> bytes:
    """Return four 32-bit numbers for each run of changes: start, length, old and new label."""
    before, after = before.ravel("F"), after.ravel("F")
    changed = np.flatnonzero(before != after)
    old, new = before[changed], after[changed]
    begins = np.ones(len(changed), bool)
    begins[1:] = (np.diff(changed) > 1) | (old[1:] != old[:-1]) | (new[1:] != new[:-1])
    firsts = np.flatnonzero(begins)
    lengths = np.diff(firsts, append=len(changed))
    return np.stack([changed[firsts], lengths, old[firsts], new[firsts]], 1).astype("<u4").tobytes()
