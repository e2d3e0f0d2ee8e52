"""XMP keywords, in a sidecar file or in the photo itself."""

from collections.abc import Iterator
from contextlib import suppress

from labelpond.annotation.reading.cells import read_bytes
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.formats.markup import parse_xml
from labelpond.annotation.reading.photos import embedded_xmp
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError

SUBJECT = ".//{http://purl.org/dc/elements/1.1/}subject"
ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
SAMPLED_PHOTOS = 100


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    sidecars = {}
    for name in candidates.ending(".xmp"):
        with candidates.taking(name) as path:
            if (tags := _keywords(read_bytes(path))) is not None:
                sidecars[name[: -len(".xmp")]] = tags
    tagged = dict(sidecars)
    # Opening every photo is only worth it if there are no other labels, or a sample has keywords.
    sample = candidates.photos[:: 1 + len(candidates.photos) // SAMPLED_PHOTOS]
    if not candidates.has_label_files or any(_embedded(candidates, photo) for photo in sample):
        for photo in candidates.photos:
            has_sidecar = photo in sidecars or photo.rpartition(".")[0] in sidecars
            if not has_sidecar and (tags := _embedded(candidates, photo)) is not None:
                tagged[photo] = tags
    if any(tagged.values()):
        entries = tuple(Entry(0, photo, tags) for photo, tags in tagged.items())
        yield Sheet("XMP", entries, from_elsewhere=True)


def _embedded(candidates: LabelCandidates, photo: str) -> tuple[str, ...] | None:
    packet = embedded_xmp(candidates.folder / photo)
    with suppress(InputError):  # broken metadata does not spoil a photo
        return _keywords(packet) if b"subject" in packet else None
    return None


def _keywords(packet: bytes) -> tuple[str, ...] | None:
    """None if it has no field for them."""
    subject = parse_xml(packet.rstrip(b"\0")).find(SUBJECT)
    if subject is None:
        return None
    return tuple(filter(None, (tidied(item.text or "") for item in subject.iter(ITEM))))
