"""One folder for each class, perhaps inside `train` and `test`."""

import re
from collections.abc import Iterator
from posixpath import dirname

from labelpond.annotation.reading.formats.candidates import LabelCandidates, by_folder
from labelpond.annotation.reading.formats.copies import shared_by_copies
from labelpond.annotation.reading.headings import PARTS, part_named
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.spelling import tidied

PLAIN = re.compile(r"(jpe?g)?(image|img|photo|picture|pic)s|data(set)?|img", re.IGNORECASE)
CAMERAS = re.compile(r"DCIM|\d{3}[A-Z_]{5}")
UNSORTED = re.compile(r"unlabell?ed|unsorted|untagged", re.IGNORECASE)
NO_LABEL = "no_label"  # where CVAT puts the photos that have no tag
NOTE = "Each photo's folder is its tag."
PART_FOLDER = re.compile(
    rf"((seg|data|images?)[-_ ])?({'|'.join(PARTS)})[-_ ]?(\d*|set|data|images?)", re.IGNORECASE
)


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    folders = by_folder(candidates.photos)
    siblings = by_folder(folders)
    meanings = {folder: _meaning(folder, siblings[dirname(folder)]) for folder in folders}
    concepts = {concept for concept, _ in meanings.values() if concept}
    if len(concepts) >= (1 if candidates.is_given else 2) and not candidates.has_no_class_folders:
        entries = [
            Entry(0, photo, () if concept == NO_LABEL else (concept,), part)
            for folder, (concept, part) in meanings.items()
            for photo in folders[folder]
            if concept
        ]
        shared, notes = shared_by_copies(candidates.folder, entries), [NOTE]
        if copies := sum(old != new for old, new in zip(entries, shared, strict=True)):
            notes.append(f"{copies:,} files are copies in several folders, with the tags of all.")
        yield Sheet("The folder tree", tuple(shared), notes=tuple(notes))


def _meaning(folder: str, siblings: list[str]) -> tuple[str | None, str | None]:
    """Give a folder's concept and part."""
    names = [n for n in folder.split("/") if n and not (PLAIN.fullmatch(n) or CAMERAS.fullmatch(n))]
    marks = [bool(PART_FOLDER.fullmatch(name)) for name in names]
    if names[-1:] == ["train"]:  # which beside `bus` and `car` is a class too
        beside = [each.rpartition("/")[2] for each in siblings if each not in (folder, "")]
        classes = [n for n in beside if not UNSORTED.fullmatch(n)]
        marks[-1] = not classes or any(map(PART_FOLDER.fullmatch, beside))
    others = [name for name, is_part in zip(names, marks, strict=True) if not is_part]
    if not others or any(map(UNSORTED.fullmatch, others)):
        return None, None
    return tidied(others[-1]), part_named(names[marks.index(True)]) if any(marks) else None
