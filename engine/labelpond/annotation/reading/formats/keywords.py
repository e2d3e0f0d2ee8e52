"""XMP and IPTC keywords, in sidecar files or in the photos themselves."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from labelpond.annotation.labels import Answer
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.headings import PARTS
from labelpond.annotation.reading.keywords import (
    Keywords,
    embedded_keywords,
    joined,
    read_packet,
    sidecar_names,
)
from labelpond.annotation.reading.raw import has_raw_suffix
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import read_bytes

SAMPLED_PHOTOS = 100


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    sidecars, names = _read_sidecars(candidates)
    # Opening every photo is only worth it if there are no other labels, or a sample has keywords.
    sample = candidates.photos[:: 1 + len(candidates.photos) // SAMPLED_PHOTOS]
    embedded = (embedded_keywords(candidates.folder / photo).tags for photo in sample)
    opens_photos = not candidates.has_label_files or any(embedded)
    found = {}
    for photo in candidates.photos:
        keys = dict.fromkeys(map(str.lower, sidecar_names(photo)))
        own = [keywords for key in keys for keywords in sidecars.get(key, ())]
        if opens_photos and not any(keywords.outranks_embedded for keywords in own):
            own.append(embedded_keywords(candidates.folder / photo))
        found[photo] = joined(own)
        for key in keys:
            names.pop(key, None)
    found |= {name: joined(sidecars[key]) for key, name in names.items()}  # photos elsewhere
    entries = tuple(_entry(photo, own) for photo, own in found.items() if own != Keywords())
    candidates.has_sidecars |= bool(sidecars or entries)
    if any(entry.tags or entry.run_tags or entry.answers for entry in entries):
        yield Sheet("XMP", entries, from_elsewhere=True, unlisted=Answer.ABSENT)


def _read_sidecars(candidates: LabelCandidates) -> tuple[dict[str, list[Keywords]], dict[str, str]]:
    """Give the sidecars' keywords, and their photos' names, by their own names in lower case."""
    sidecars, names = defaultdict(list), {}
    for name in candidates.ending(".xmp"):
        candidates.has_sidecars = True
        with candidates.taking(name) as path:
            photo = name[: -len(".xmp")]
            # That of a RAW file is for its JPEG too.
            key = (sidecar_names(photo)[1] if has_raw_suffix(photo) else name).lower()
            keywords = read_packet(read_bytes(path))
            sidecars[key].append(keywords)
            names[key] = photo
    return sidecars, names


def _entry(photo: str, keywords: Keywords) -> Entry:
    unlisted, part = (keywords.marks.get(name, [""])[0] for name in (marks.UNLISTED, marks.SPLIT))
    entry = Entry(0, photo, keywords.tags, PARTS.get(part))
    if unlisted not in marks.ANSWERS_BY_WORD:
        unlisted = ""
    entry = marks.with_marks(entry, unlisted, keywords.marks)
    if entry.run_tags and not entry.tags and not entry.unlisted:  # no person has looked at it
        return replace(entry, unlisted=Answer.UNKNOWN)
    return entry
