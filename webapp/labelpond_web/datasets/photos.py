"""Fetching the photos that arrays of ids name."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np

from labelpond.annotation.labels import Split
from labelpond.parallel import chunked
from labelpond_web.datasets.models import Dataset, Photo, Stage
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.datasets.truth.naming import ConceptFinder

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


def paths_in_order(dataset_id: int, ids: np.ndarray) -> list[str]:
    paths = dict(Photo.objects.filter(dataset=dataset_id).values_list("pk", "path"))
    return [paths[pk] for pk in ids.tolist()]


def matching_rows(dataset: Dataset, known: PhotoLabels, filters: Mapping[str, Any]) -> np.ndarray:
    """Find the photos that have a `concept`, are in a `split`, and have a `name` in their path."""
    labels = known.labels
    shown = np.ones(len(labels), bool)
    if concept := filters.get("concept"):
        if (concept_id := ConceptFinder(known.vocabulary).find(concept)) is None:
            return np.zeros(0, np.int64)
        shown &= labels.yes[:, [known.column_of(concept_id)]].toarray()[:, 0]
    if (split := filters.get("split")) in SPLITS:
        shown &= labels.split == SPLITS[split]
    if name := filters.get("name", "").strip():
        shown &= named_like(dataset, known.photo_ids, name)
    return np.flatnonzero(shown)


def named_like(dataset: Dataset, photo_ids: np.ndarray, text: str) -> np.ndarray:
    """Say for each photo whether its path holds this text, in any letter case or Unicode form."""
    last_import = dataset.imports.filter(stage=Stage.DONE).values_list("key", flat=True).last()
    ids, names = _packed_names(dataset.pk, last_import)
    marked = np.frombuffer(names.replace(_searchable(text.replace("\0", "")), MATCH), np.uint8)
    has_match = np.maximum.reduceat(marked, np.flatnonzero(marked == ord(START))) == ord(MATCH)
    return np.isin(photo_ids, ids[has_match])


@lru_cache(maxsize=8)
def _packed_names(dataset_id: int, last_import: UUID | None) -> tuple[np.ndarray, bytes]:
    """Only an import changes the names, so later searches need not ask the database."""
    paths = dict(Photo.objects.filter(dataset=dataset_id).values_list("pk", "path"))
    return np.fromiter(paths, np.int64), _searchable("".join(START + p for p in paths.values()))


def _searchable(text: str) -> bytes:
    return unicodedata.normalize("NFC", text.casefold()).encode()
