"""What becomes of each photo or case that an import brings, given those in the dataset."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from posixpath import basename, splitext

from labelpond.errors import Problem
from labelpond_web.datasets.server_files import fault_of, stamp_of


@dataclass(frozen=True, slots=True)
class ItemFile:
    """This stands for a photo or a case, in the dataset or in an import."""

    pk: int
    name: str
    content: Hashable
    location: str = ""  # in a server folder
    stamp: str = ""
    is_removed: bool = False

    def fault(self) -> str | None:
        return fault_of(self.location, self.stamp) if self.location else None


@dataclass(frozen=True, slots=True)
class Arrival:
    new: ItemFile
    old: ItemFile | None  # that it is, or takes the place of
    name: str  # that it has in the dataset

    @property
    def is_known(self) -> bool:
        """The dataset has this very file, so the new entry is needless."""
        new, old = self.new, self.old
        return old is not None and (old.content, old.location, old.stamp) == (
            new.content,
            new.location,
            new.stamp,
        )

    @property
    def pk(self) -> int:
        return self.old.pk if self.old and self.is_known else self.new.pk

    @property
    def is_renamed(self) -> bool:
        return self.old is None and self.name != self.new.name

    def finding(self) -> Problem | None:
        if self.is_renamed:
            return Problem(self.name, f"Renamed: the dataset has a different {self.new.name}.")
        if self.old and self.old.content != self.new.content:
            return Problem(self.name, "It replaces a different one of this name.")
        if self.old and self.old.name != self.name:
            return Problem(self.name, f"It has moved from {self.old.name}.")
        return None


def settle(
    old: Sequence[ItemFile], new: Sequence[ItemFile], replaces: bool, has_suffixes: bool
) -> list[Arrival]:
    """Pair each new entry with the old one that it stands for, by the surest evidence first.

    A different file of the same name is kept beside the old one, unless it `replaces` it or is a
    server file that has changed.
    """
    pairs = _Pairs(sorted(old, key=lambda entry: entry.is_removed), new)
    pairs.match(lambda entry: entry.location and (entry.location, entry.name))
    pairs.match(lambda entry: entry.location)
    pairs.match(lambda entry: (entry.name, entry.content))
    if replaces:
        pairs.match(lambda entry: entry.name, lambda old, new: not old.is_removed)
    pairs.match(lambda entry: entry.content, _is_renamed_or_rewrapped)
    names = {name: old.name for name, old in pairs.found.items()}
    pairs.match(lambda entry: entry.content, _has_moved)

    held = {entry.name for entry in old if not entry.is_removed}
    held -= {old.name for name, old in pairs.found.items() if name not in names}
    taken, arrivals = held | {entry.name for entry in new}, []
    for entry in new:
        name = names.get(entry.name, entry.name)
        if entry.name not in names and name in held:
            taken.add(name := _free_name(name, taken, has_suffixes))
        arrivals.append(Arrival(entry, pairs.found.get(entry.name), name))
    return arrivals


def folder_for(
    wrapper: Sequence[str], old: Sequence[ItemFile], new: Sequence[ItemFile], replaces: bool
) -> str:
    """Choose how much of the folders that wrap an upload stays in its photos' paths.

    It is as much as makes most of them known, or else names a folder of the dataset, or else all.
    """
    folders = ["".join(f"{part}/" for part in wrapper[start:]) for start in range(len(wrapper) + 1)]
    by_name = {entry.name: entry for entry in old}

    def is_known(entry: ItemFile) -> bool:
        held = by_name.get(entry.name)
        if held is None:
            return False
        is_in_place = entry.location and entry.location == held.location
        return bool(replaces or is_in_place or entry.content == held.content)

    def rank(folder: str) -> tuple[int, bool]:
        known = sum(is_known(replace(entry, name=folder + entry.name)) for entry in new)
        return known, bool(folder) and any(name.startswith(folder) for name in by_name)

    return max(folders, key=rank) if wrapper else ""


class _Pairs:
    def __init__(self, old: Iterable[ItemFile], new: Iterable[ItemFile]) -> None:
        self._old, self._new = {entry.pk: entry for entry in old}, list(new)
        self.found: dict[str, ItemFile] = {}  # by the new entry's name

    def match(
        self,
        key: Callable[[ItemFile], Hashable],
        fits: Callable[[ItemFile, ItemFile], bool] = lambda old, new: True,
    ) -> None:
        """Pair entries that have the same key, and are still free. An empty key matches none."""
        by_key = defaultdict(list)
        for old in self._old.values() if self._new else ():
            if own := key(old):
                by_key[own].append(old)
        for new in self._new:
            for old in by_key.get(key(new), ()):
                if old.pk in self._old and fits(old, new):
                    self.found[new.name] = self._old.pop(old.pk)
                    break
        self._new = [entry for entry in self._new if entry.name not in self.found]


def _is_renamed_or_rewrapped(old: ItemFile, new: ItemFile) -> bool:
    """An earlier import may have numbered its name, or have had other folders around it."""
    if old.location != new.location:
        return False
    if old.name.endswith(f"/{new.name}") or new.name.endswith(f"/{old.name}"):
        return True
    stem, suffix = splitext(basename(new.name))
    numbered = rf"{re.escape(stem)}(_\d+{re.escape(suffix)}|{re.escape(suffix)}_\d+)"
    return re.fullmatch(numbered, basename(old.name)) is not None


def _has_moved(old: ItemFile, new: ItemFile) -> bool:
    return bool(old.location) and not stamp_of(old.location)


def _free_name(name: str, taken: Container[str], has_suffix: bool) -> str:
    stem, suffix = splitext(name) if has_suffix else (name, "")
    return next(free for number in count(2) if (free := f"{stem}_{number}{suffix}") not in taken)
