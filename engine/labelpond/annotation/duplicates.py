"""Finding copies of a photo, even resized, recompressed or lightly retouched ones.

A fingerprint has 256 bits for the photo's shapes (whether each of its lowest frequencies is above
their median) and the mean colour of each quarter. It needs no pretrained weights.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import int64, njit
from numba.extending import intrinsic
from PIL import Image

SIDE = 32
FREQUENCIES = 16
SHAPE_BYTES = FREQUENCIES**2 // 8
FINGERPRINT_BYTES = SHAPE_BYTES + 12
MOST_BITS_APART = 44
MOST_SHADES_APART = 32
KEYS, KEY_BITS = 4, 16

COSINES = np.cos(np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) * np.pi / SIDE)
# Coarser frequencies first, because they change least and so make the best search keys.
COARSE_FIRST = np.argsort(np.hypot(*np.indices((FREQUENCIES, FREQUENCIES))), None, kind="stable")
NOISE = 1e-6


def fingerprint(photo: Image.Image | np.ndarray) -> bytes:
    """Return the fingerprint of an upright RGB photo of any size. A thumbnail is enough."""
    image = Image.fromarray(photo) if isinstance(photo, np.ndarray) else photo
    small = image.resize((SIDE, SIDE), Image.Resampling.BOX)
    spectrum = (COSINES @ np.asarray(small.convert("L")) @ COSINES.T).ravel()[COARSE_FIRST]
    middle = np.sort(spectrum)[len(spectrum) // 2]
    return np.packbits(spectrum > middle + NOISE).tobytes() + small.reduce(SIDE // 2).tobytes()


def group_duplicates(fingerprints: Sequence[bytes]) -> np.ndarray:
    """Give each photo a number that only its duplicates share. Their order does not change it."""
    if not len(fingerprints):
        return np.empty(0, np.int64)
    records = np.frombuffer(b"".join(fingerprints), f"V{FINGERPRINT_BYTES}")
    distinct, rows = np.unique(records, return_inverse=True)
    table = distinct.view(np.uint8).reshape(len(distinct), FINGERPRINT_BYTES)
    shapes = table[:, :SHAPE_BYTES].copy()
    colours = table[:, SHAPE_BYTES:].astype(np.int16)
    parents = np.arange(len(table))
    for keys in shapes.view("<u2").T[:KEYS].astype(np.int64):
        order = np.argsort(keys, kind="stable")
        starts = np.searchsorted(keys[order], np.arange(2**KEY_BITS + 1))
        _link_near(order, starts, shapes.view(np.uint64)[order], colours, parents)
    return _roots(parents)[rows]


@njit(cache=True, nogil=True)
def _link_near(
    order: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    colours: np.ndarray,
    parents: np.ndarray,
) -> None:
    """Link near duplicates, comparing only photos whose keys differ in one bit at most.

    Over the four keys, that meets every pair within seven of the 64 coarsest bits.
    """
    for key in range(2**KEY_BITS):
        for bit in range(KEY_BITS + 1):
            near = key | (1 << bit) % 2**KEY_BITS
            if near == key and bit < KEY_BITS:
                continue
            for a in range(starts[key], starts[key + 1]):
                for b in range(max(a + 1, starts[near]), starts[near + 1]):
                    if _bits_apart(shapes, a, b) <= MOST_BITS_APART:
                        _link_if_coloured_alike(order[a], order[b], colours, parents)


@intrinsic
def _count_bits(typing_context: Any, word: Any) -> Any:
    return int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@njit(cache=True, nogil=True, inline="always")
def _bits_apart(shapes: np.ndarray, a: int, b: int) -> int:
    count = 0
    for word in range(SHAPE_BYTES // 8):
        count += _count_bits(shapes[a, word] ^ shapes[b, word])
    return count


@njit(cache=True, nogil=True)
def _link_if_coloured_alike(a: int, b: int, colours: np.ndarray, parents: np.ndarray) -> None:
    first, second = _root(parents, a), _root(parents, b)
    if first != second and np.abs(colours[a] - colours[b]).max() <= MOST_SHADES_APART:
        parents[max(first, second)] = min(first, second)


@njit(cache=True, nogil=True)
def _root(parents: np.ndarray, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@njit(cache=True, nogil=True)
def _roots(parents: np.ndarray) -> np.ndarray:
    return np.array([_root(parents, row) for row in range(len(parents))])
