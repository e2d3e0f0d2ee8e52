"""What a reader of any label format returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    line: int  # 0 in formats that have no lines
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
    folder: str = ""  # of the file or files, from which relative names are tried first
    separator: str | None = None  # between tags, if it holds lists of them
    from_elsewhere: bool = False  # its paths may start with folders that the photos lack
