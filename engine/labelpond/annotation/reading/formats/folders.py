"""One folder for each class, perhaps inside `train` and `test`."""

import re
from collections.abc import Iterator

from labelpond.annotation.reading.formats.shelf import Shelf, by_folder
from labelpond.annotation.reading.headings import PARTS, part_named
from labelpond.annotation.reading.sheet import Entry, Sheet, tidied

PLAIN = re.compile(
    r"(?i:(jpe?g)?(image|img|photo|picture|pic)s|data(set)?|img)|DCIM|\d{3}[A-Z_]{5}"
)
UNSORTED = re.compile(r"unlabell?ed|unsorted|untagged", re.IGNORECASE)
PART_FOLDER = re.compile(
    rf"((seg|data|images?)[-_ ])?({'|'.join(PARTS)})[-_ ]?(\d*|set|data|images?)", re.IGNORECASE
)


def find(shelf: Shelf) -> Iterator[Sheet]:
    paths = {
        folder: [name for name in folder.split("/") if name and not PLAIN.fullmatch(name)]
        for folder in by_folder(shelf.photos)
    }
    # Among `bus` and `car`, a folder `train` with no folders in it is a class too.
    is_flat = len(set(map(len, paths.values())) - {0}) == 1
    last = {names[-1] for names in paths.values() if names}
    has_trains = is_flat and "train" in last and sum(not PART_FOLDER.fullmatch(n) for n in last) > 1
    meanings = {folder: _meaning(names, has_trains) for folder, names in paths.items()}
    if len({concept for concept, _ in meanings.values() if concept}) < (1 if shelf.is_given else 2):
        return
    entries = []
    for photo in shelf.photos:
        concept, part = meanings[photo.rpartition("/")[0]]
        entries += [Entry(0, photo, (concept,), part)] if concept else []
    yield Sheet("The folder tree", tuple(entries), notes=("Each photo's folder is its tag.",))


def _meaning(names: list[str], has_trains: bool) -> tuple[str | None, str | None]:
    """A folder's concept and part."""
    marks = [bool(PART_FOLDER.fullmatch(name)) for name in names]
    if has_trains and names[-1:] == ["train"]:
        marks[-1] = False
    others = [name for name, is_part in zip(names, marks, strict=True) if not is_part]
    if not others or any(map(UNSORTED.fullmatch, others)):
        return None, None
    return tidied(others[-1]), part_named(names[marks.index(True)]) if any(marks) else None
