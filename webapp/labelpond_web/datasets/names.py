"""The names of a version's photos, packed so that a search need not ask the database."""

import unicodedata
from collections.abc import Iterable

import numpy as np

START, MATCH = 0x00, 0xFF  # bytes that no name holds in UTF-8


def packed(paths: Iterable[str]) -> np.ndarray:
    return np.frombuffer(_searchable("".join(chr(START) + path for path in paths)), np.uint8)


def containing(names: np.ndarray, text: str) -> np.ndarray:
    """A bool for each of the packed names. Letter case and Unicode form do not count."""
    marked = np.frombuffer(names.tobytes().replace(_searchable(text), bytes([MATCH])), np.uint8)
    return np.maximum.reduceat(marked, np.flatnonzero(marked == START)) == MATCH


def _searchable(text: str) -> bytes:
    return unicodedata.normalize("NFC", text.casefold()).encode()
