"""Layouts that give a photo several tags by keeping a copy of it in several folders."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from labelpond.annotation.reading.sheet import Entry
from labelpond.files import sha256_of


def shared_by_copies(root: Path, entries: Sequence[Entry]) -> list[Entry]:
    """Give each of the byte-identical files of one name and part the tags of them all."""

    def name(row: int) -> Hashable:
        folder, _, file = entries[row].photo.rpartition("/")
        # CVAT puts the folder's name before the file's.
        return file.removeprefix(f"{folder.rpartition('/')[2]}_"), entries[row].part

    def size(row: int) -> Hashable:
        return (root / entries[row].photo).stat().st_size or (row,)  # empty files are no copies

    groups: list[list[int]] = [list(range(len(entries)))]
    for key in (name, size, lambda row: sha256_of(root / entries[row].photo)):
        groups = [alike for group in groups for alike in _alike(group, key)]
    shared = list(entries)
    for group in groups:
        tags = tuple(dict.fromkeys(tag for row in group for tag in entries[row].tags))
        for row in group:
            shared[row] = replace(entries[row], tags=tags)
    return shared


def _alike(rows: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for row in rows:
        with suppress(OSError):  # the photo is reported when it is decoded
            groups[key(row)].append(row)
    return [group for group in groups.values() if len(group) > 1]
