"""Fetching the photos that arrays of ids name."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np

from labelpond.annotation.labels import Split
from labelpond.parallel import chunked
from labelpond_web.datasets.models import Dataset, Photo, Stage

IDS_PER_QUERY = 10_000
SPLITS = {split.name.lower(): split for split in Split}
START, MATCH = "\0", b"\xff"  # which no name holds in UTF-8


@dataclass(frozen=True)
class Tile:
    """One photo in "datasets/tiles.html"."""

    photo: Photo
    url: str
    caption: str = ""
    badges: list[tuple[str, str]] = field(default_factory=list)  # text, and a class of `.badge`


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


def named_like(dataset: Dataset, photo_ids: np.ndarray, text: str) -> np.ndarray:
    """Say for each photo whether its path holds this text, in any letter case or Unicode form."""
    last_import = dataset.imports.filter(stage=Stage.DONE).values_list("key", flat=True).last()
    ids, names = _packed_names(dataset.pk, last_import)
    marked = np.frombuffer(
        names.replace(caseless(text.replace("\0", "")).encode(), MATCH), np.uint8
    )
    has_match = np.maximum.reduceat(marked, np.flatnonzero(marked == ord(START))) == ord(MATCH)
    return np.isin(photo_ids, ids[has_match])


@lru_cache(maxsize=8)
def _packed_names(dataset_id: int, last_import: UUID | None) -> tuple[np.ndarray, bytes]:
    """Only an import changes the names, so later searches need not ask the database."""
    paths = dict(Photo.objects.filter(dataset=dataset_id).values_list("pk", "path"))
    return np.fromiter(paths, np.int64), caseless(
        "".join(START + p for p in paths.values())
    ).encode()


def caseless(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())
