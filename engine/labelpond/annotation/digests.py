"""SHA-256 hashes as arrays of 32 bytes, for files and for fast look-up."""

from collections.abc import Iterable

import numpy as np

DIGEST_BYTES = 32


def to_digests(hashes: Iterable[str]) -> np.ndarray:
    """Turn hexadecimal hashes into a uint8 array with a row for each."""
    return np.frombuffer(bytes.fromhex("".join(hashes)), np.uint8).reshape(-1, DIGEST_BYTES)


def to_hashes(digests: np.ndarray) -> tuple[str, ...]:
    return tuple(digests.tobytes().hex(" ", DIGEST_BYTES).split())


def as_keys(digests: np.ndarray) -> np.ndarray:
    """Return the rows as single values that sort and compare."""
    return digests.view(f"S{DIGEST_BYTES}").ravel()
