"""PASCAL VOC and CVAT XML. Each object's class becomes a tag of its photo."""

from collections.abc import Iterator
from posixpath import dirname
from xml.etree.ElementTree import Element

from labelpond.annotation.reading.formats.candidates import LabelCandidates, stem_of
from labelpond.annotation.reading.headings import PARTS
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.text import parse_xml, read_bytes, read_start
from labelpond.annotation.spelling import tidied
from labelpond.errors import InputError


def find_cvat(candidates: LabelCandidates) -> Iterator[Sheet]:
    for name in candidates.ending(".xml"):
        if b"<annotations" in read_start(candidates.folder / name)[:1024]:
            with candidates.taking(name) as path:
                entries = tuple(map(_cvat_entry, parse_xml(read_bytes(path)).iterfind("image")))
                if not entries:
                    raise InputError("It lists no images. Export it as 'CVAT for images'.")
                note = "Read as CVAT: each shape's label is a tag."
                yield Sheet(name, entries, notes=(note,), folder=dirname(name))


def find_voc(candidates: LabelCandidates) -> Iterator[Sheet]:
    entries = []
    for name in candidates.ending(".xml"):
        with candidates.taking(name) as path:
            root = parse_xml(read_bytes(path))
            entries.append((name, _voc_entry(root, stem_of(name), candidates)))
    return candidates.sheets_by_folder(entries, "Read as VOC XML: each object's class is a tag.")


def _cvat_entry(image: Element) -> Entry:
    tags = dict.fromkeys(tidied(shape.get("label", "")) for shape in image)
    part = PARTS.get(image.get("subset", "").lower())
    return Entry(0, image.get("name", ""), tuple(filter(None, tags)), part)


def _voc_entry(root: Element, stem: str, candidates: LabelCandidates) -> Entry:
    if root.tag != "annotation":
        raise InputError("Neither a VOC nor a CVAT file.")
    tags = dict.fromkeys(tidied(each.findtext("name", "")) for each in root.iterfind("object"))
    # Renaming files in pairs leaves the name inside out of date, so the file's own comes first.
    inside = root.findtext("filename", "").strip()
    trusted = candidates.index.has(inside) and stem_of(inside) == stem
    photo = inside if inside and (trusted or not candidates.index.has(stem)) else stem
    return Entry(0, photo, tuple(filter(None, tags)))
