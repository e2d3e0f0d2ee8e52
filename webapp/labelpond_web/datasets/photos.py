"""Fetching the photos that arrays of ids name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from labelpond.parallel import chunked
from labelpond_web.datasets.models import Photo, Version

IDS_A_QUERY = 10_000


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
    for part in chunked(wanted, IDS_A_QUERY):
        found |= Photo.objects.in_bulk(part)
    return [found[pk] for pk in wanted]


def ids_by_path(version: Version | None) -> dict[str, int]:
    if version is None:
        return {}
    held = set(version.photo_labels.photo_ids.tolist())
    photos = Photo.objects.filter(dataset=version.dataset_id).values_list("path", "pk")
    return {path: pk for path, pk in photos if pk in held}
