"""Google Takeout. The people in a photo, and the albums that hold it, are its tags."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, splitext
from typing import Any

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading.formats.candidates import LabelCandidates, by_folder
from labelpond.annotation.reading.formats.copies import shared_by_copies
from labelpond.annotation.reading.literals import tags_in_json
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_json, read_start
from labelpond.errors import InputError

# These folders are Google's own, and no albums.
NOT_AN_ALBUM = re.compile(
    r"(ph|f)oto\w* \S+ \d{4}|foto's uit \d{4}|\d{4}(-\d\d-\d\d.*)?|archive|trash|bin|untitled.*|",
    re.IGNORECASE,
)
ACCOUNT_FILES = re.compile(r"(print-subscriptions|shared_album_comments|user-generated-.*)\.json")
COPY_NUMBER = re.compile(r"\(\d+\)$")
NOTE = "The people in a photo, and the albums that hold it, are its tags."


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    people: dict[str, tuple[str, ...]] = {}
    albums: dict[str, tuple[str, ...]] = {}
    photos = by_folder(candidates.photos)
    for folder, names in by_folder(candidates.ending(".json")).items():
        if any(b'"photoTakenTime"' in read_start(candidates.folder / name) for name in names[:20]):
            albums[folder] = _read_folder(candidates, names, photos.get(folder, []), people)
    if not albums:
        return
    candidates.files -= {n for n in candidates.files if ACCOUNT_FILES.fullmatch(basename(n))}
    entries = [
        Entry(0, photo, people.get(photo, ()) + album)
        for folder, album in albums.items()
        for photo in photos.get(folder, ())
    ]
    candidates.has_no_class_folders = True
    entries = shared_by_copies(candidates.folder, entries)
    yield Sheet("Google Takeout", tuple(entries), notes=(NOTE,), unlisted=Answer.ABSENT)


def _read_folder(
    candidates: LabelCandidates,
    names: list[str],
    photos: Sequence[str],
    people: dict[str, tuple[str, ...]],
) -> tuple[str, ...]:
    """Add the people in the folder's photos to `people`, and give its album as a tag, if any."""
    album, described = basename(dirname(names[0])), {}
    for name in names:
        start = read_start(candidates.folder / name)
        if b'"title"' in start:
            with candidates.taking(name) as path:
                data = _titled(read_json(path))
                if "photoTakenTime" not in data:
                    album = data["title"]
                    continue
                # The second `a.jpg` of a folder is `a(1).jpg`, described in `a.jpg(1).json`.
                number = "".join(COPY_NUMBER.findall(name[: -len(".json")]))
                stem, suffix = splitext(data["title"])
                described[f"{stem}{number}{suffix}".lower()] = tags_in_json(data.get("people"))
    for photo in photos:
        people[photo] = _people_in(basename(photo).lower(), described)
    return () if NOT_AN_ALBUM.fullmatch(album) else tags_in_json(album)


def _titled(data: Any) -> dict[str, Any]:
    data = data.get("albumData", data) if isinstance(data, dict) else None
    if not isinstance(data, dict) or not isinstance(data.get("title"), str):
        raise InputError("It is not in Google Takeout's form.")
    return data


def _people_in(name: str, described: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """Return the people in the photo of this name.

    Edited copies share the original's description, and long names are cut short.
    """
    stem, suffix = splitext(name)
    for title in (name, stem.removesuffix("-edited") + suffix):
        if title in described:
            return described[title]
    longer = [title for title in described if title.startswith(stem)] if len(stem) > 40 else []
    return described[longer[0]] if len(longer) == 1 else ()
