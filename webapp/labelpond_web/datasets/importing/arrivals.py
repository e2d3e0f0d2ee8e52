"""What becomes of a new photo or case that has the name of one in the dataset."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from posixpath import basename, splitext

from labelpond.errors import Problem


@dataclass(frozen=True, slots=True)
class ArrivedItem:
    pk: int
    content: Hashable
    location: str = ""  # in a server folder
    stamp: str = ""


@dataclass(frozen=True)
class Arrivals:
    ids: dict[str, int] = field(default_factory=dict)  # what each name in the import now stands for
    needless: list[int] = field(default_factory=list)  # new ones that the dataset already has
    replacing: dict[int, int] = field(default_factory=dict)  # old id to new
    renamed: dict[int, str] = field(default_factory=dict)
    changes: list[Problem] = field(default_factory=list)


def settle(
    old: Mapping[str, ArrivedItem],
    new: Mapping[str, ArrivedItem],
    replace: bool,
    has_suffixes: bool,
) -> Arrivals:
    """Both are kept, unless told otherwise or the new one is a server file indexed again."""
    arrivals = Arrivals({name: item.pk for name, item in {**old, **new}.items()})
    taken = set(arrivals.ids)
    for name in sorted(old.keys() & new.keys()):
        before, after = old[name], new[name]
        if before.content == after.content:
            if (before.location, before.stamp) == (after.location, after.stamp):
                arrivals.ids[name] = before.pk
                arrivals.needless.append(after.pk)
            else:
                arrivals.replacing[before.pk] = after.pk
        elif replace or (before.location and before.location == after.location):
            arrivals.replacing[before.pk] = after.pk
            arrivals.changes.append(Problem(name, "It replaces a different one of this name."))
        else:
            free = arrivals.renamed[after.pk] = _free_name(name, taken, has_suffixes)
            taken.add(free)
            arrivals.changes.append(Problem(free, f"Renamed: the dataset has a different {name}."))
    for name, pk in _rewrapped(old, new):
        arrivals.ids[name] = pk
        arrivals.needless.append(new[name].pk)
    return arrivals


def _rewrapped(
    old: Mapping[str, ArrivedItem], new: Mapping[str, ArrivedItem]
) -> Iterator[tuple[str, int]]:
    """New names of old files: which folder wraps an upload, and is dropped, depends on the rest."""

    def file_of(name: str, item: ArrivedItem) -> Hashable:
        return basename(name), item.content, item.location, item.stamp

    namesakes = defaultdict(list)
    for name, item in old.items():
        namesakes[file_of(name, item)].append(name)
    for name in new.keys() - old.keys():
        for known in namesakes.get(file_of(name, new[name]), ()):
            if name.endswith(f"/{known}") or known.endswith(f"/{name}"):
                yield name, old[known].pk
                break


def _free_name(name: str, taken: Container[str], has_suffix: bool) -> str:
    stem, suffix = splitext(name) if has_suffix else (name, "")
    return next(free for number in count(2) if (free := f"{stem}_{number}{suffix}") not in taken)
