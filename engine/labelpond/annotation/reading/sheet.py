"""What a reader of any label format returns."""

from collections.abc import Mapping
from dataclasses import dataclass

from labelpond.annotation.labels import Answer


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry is what a file says about one photo. A tag such as `animal|cat` is a path."""

    line: int  # 0 in formats that have no lines
    photo: str  # as the file spells it
    tags: tuple[str, ...]
    part: str | None = None  # "train", "validation" or "test", where the file says
    answers: tuple[tuple[str, Answer], ...] = ()  # stated for concepts that are not among `tags`
    unlisted: Answer | None = None  # for every other concept; by default, the sheet's
    run_tags: tuple[str, ...] = ()  # which a model gave, so that they are not labels
    metadata: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Sheet:
    """A sheet holds one file's labels, not yet matched. A photo may have several entries."""

    name: str
    entries: tuple[Entry, ...]
    concepts: tuple[str, ...] = ()  # those that it declares, even if no photo has them
    notes: tuple[str, ...] = ()
    folder: str = ""  # of the file or files, from which relative names are tried first
    separator: str | None = None  # between tags, if it holds lists of them
    from_elsewhere: bool = False  # its paths may start with folders that the photos lack
    unlisted: Answer = Answer.NO  # for a concept that a photo's entries do not mention
