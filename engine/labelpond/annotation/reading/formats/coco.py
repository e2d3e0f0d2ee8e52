"""COCO JSON. Each object's category becomes a tag of its photo."""

from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname
from typing import Any

from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_json
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

SECTIONS = ("images", "annotations", "categories")
USED = {*SECTIONS, "id", "name", "file_name", "image_id", "category_id", "segments_info"}
UNKNOWN_JSON = "Not a form of JSON labels that Labelpond reads."


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    for name in candidates.ending(".json"):
        with candidates.taking(name) as path:
            note = "Read as COCO: each object's category is a tag."
            yield Sheet(name, _entries(_read(path)), notes=(note,), folder=dirname(name))


def _read(path: Path) -> dict[str, Any]:
    # Outlines are most of the file, and are dropped as soon as each is parsed.
    data = read_json(path, lambda each: {key: each[key] for key in USED & each.keys()})
    if not isinstance(data, dict) or data.keys().isdisjoint(SECTIONS):
        raise InputError(UNKNOWN_JSON)
    for section in SECTIONS:
        if not isinstance(data.get(section), list):
            raise InputError(f"Not a COCO file: it has no list of {section}.")
    return data


def _entries(data: dict[str, Any]) -> tuple[Entry, ...]:
    try:
        concepts, photos = _by_id(data, "categories", "name"), _by_id(data, "images", "file_name")
        tags: dict[str, dict[str, None]] = {id: {} for id in photos}
        for annotation in data["annotations"]:
            image = str(annotation["image_id"])
            for each in annotation.get("segments_info", [annotation]):
                if (category := str(each["category_id"])) not in concepts:
                    raise InputError(f"An annotation has category {category}, which is not listed.")
                tags.setdefault(image, {})[tidied(concepts[category])] = None
    except KeyError as error:
        raise InputError(f"Not a COCO file: an entry has no {error}.") from error
    except (TypeError, AttributeError) as error:
        raise InputError("Not a COCO file: its lists do not hold objects.") from error
    return tuple(
        Entry(0, photos.get(id, f"image id {id}"), tuple(filter(None, own)))
        for id, own in tags.items()
    )


def _by_id(data: dict[str, Any], section: str, key: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for each in data[section]:
        if each[key] in (None, ""):
            raise KeyError(key)
        if values.setdefault(str(each["id"]), str(each[key])) != str(each[key]):
            raise InputError(f"Two of its {section} have the id {each['id']}.")
    return values
