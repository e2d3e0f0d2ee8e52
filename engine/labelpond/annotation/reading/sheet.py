"""What a reader of any label format returns."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    photo: str  # as the file spells it
    tags: tuple[str, ...]
    part: str | None = None  # "train", "validation" or "test", where the file says


@dataclass(frozen=True)
class Sheet:
    """One file's labels, not yet matched to photos. A photo may have several entries."""

    name: str
    entries: tuple[Entry, ...]
    concepts: tuple[str, ...] = ()  # those that it declares, even if no photo has them
    notes: tuple[str, ...] = ()


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return tidied(unicodedata.normalize("NFKC", text).casefold())


def tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
