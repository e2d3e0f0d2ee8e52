"""Fetching the photos that arrays of ids name."""

import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.labels import Split
from labelpond.annotation.pipeline import PhotoFile
from labelpond.errors import InputError
from labelpond.parallel import chunked
from labelpond_web.datasets.models import Photo
from labelpond_web.jobs.store import path_of

IDS_PER_QUERY = 10_000
SPLITS = {split.name.lower(): split for split in Split}


@dataclass(frozen=True)
class Tile:
    """One photo in "datasets/tiles.html"."""

    photo: Photo
    url: str
    caption: str = ""
    badges: list[tuple[str, str]] = field(default_factory=list)  # text, and a class of `.badge`


@dataclass(frozen=True, eq=False)
class PhotoFiles(Sequence[PhotoFile]):
    """Each `PhotoFile` is made when it is asked for, since a million would fill a gigabyte."""

    ids: np.ndarray
    names: list[str]
    hashes: list[str]
    locations: list[str]  # empty for a photo in the store
    faults: dict[str, str]  # by path, why a photo in a server's folder is not among them

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> PhotoFile:  # type: ignore[override]
        location, sha256 = self.locations[row], self.hashes[row]
        return PhotoFile(self.names[row], Path(location) if location else path_of(sha256), sha256)

    def hashes_by_id(self) -> dict[int, str]:
        return dict(zip(self.ids.tolist(), self.hashes, strict=True))


def photos_in_order(ids: Iterable[int]) -> list[Photo]:
    wanted = [int(pk) for pk in ids]
    found: dict[int, Photo] = {}
    for part in chunked(wanted, IDS_PER_QUERY):
        found |= Photo.objects.in_bulk(part)
    return [found[pk] for pk in wanted]


def fields_in_order(ids: np.ndarray, *fields: str) -> Iterator[tuple[Any, ...]]:
    """Yield these fields of each photo, without holding them all or making a `Photo`."""
    for start in range(0, len(ids), IDS_PER_QUERY):
        part = ids[start : start + IDS_PER_QUERY].tolist()
        rows = Photo.objects.filter(pk__in=part).values_list("pk", *fields)
        found = {row[0]: row[1:] for row in rows}
        yield from (found[pk] for pk in part)


def present_files(ids: np.ndarray, skipped: Container[str] = ()) -> PhotoFiles:
    """Find these photos' files, except those at the `skipped` paths and those that have gone."""
    kept, names, hashes, locations, faults = [], [], [], [], {}
    rows = fields_in_order(ids, "id", "path", "content", "location", "stamp")
    for pk, path, content, location, stamp in rows:
        if path in skipped:
            continue
        try:
            if location:
                Photo(path=path, location=location, stamp=stamp).file()
        except InputError as error:
            faults[path] = str(error)
        else:
            kept.append(pk)
            names.append(path)
            hashes.append(content)
            locations.append(location)
    return PhotoFiles(np.array(kept, np.int64), names, hashes, locations, faults)


def required_files(ids: np.ndarray) -> PhotoFiles:
    """Find these photos' files, or raise an InputError that names one that has gone."""
    files = present_files(ids)
    if files.faults:
        raise InputError(next(iter(files.faults.values())))
    return files


def caseless(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())
