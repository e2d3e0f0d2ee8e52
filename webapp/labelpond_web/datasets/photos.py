"""Fetching the photos that arrays of ids name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from labelpond.parallel import chunked
from labelpond_web.datasets import names
from labelpond_web.datasets.models import Photo, Version

IDS_PER_QUERY = 10_000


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


def named_like(version: Version, text: str) -> np.ndarray:
    """For each of its photos, whether the path holds this text."""
    stored, text = version.photo_labels, text.replace("\0", "")
    if stored.names is not None:
        return names.containing(stored.names, text)
    # The first release stored no names with a version.
    named = Photo.objects.filter(dataset=version.dataset_id, path__icontains=text)
    return np.isin(stored.photo_ids, list(named.values_list("pk", flat=True)))
