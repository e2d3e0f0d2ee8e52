"""Tags as XMP sidecars, which digiKam, darktable and Immich read. Photos are never opened."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape

from defusedxml.minidom import parseString

from labelpond.errors import Problem
from labelpond.progress import Progress, unreported

# "photo.jpg.xmp" is what darktable and digiKam write, and "photo.xmp" what Lightroom does.
Naming = Literal["photo.jpg.xmp", "photo.xmp"]

LEVEL = "|"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "rdf": RDF,
}
CONTAINERS = {"dc:subject": "Bag", "lr:hierarchicalSubject": "Bag", "digiKam:TagsList": "Seq"}
NEW_SIDECAR = (
    '<?xml version="1.0" encoding="UTF-8"?>'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Labelpond"><rdf:RDF '
    + " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    + '><rdf:Description rdf:about="">{}</rdf:Description></rdf:RDF></x:xmpmeta>'
)
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_sidecars(
    folder: Path,
    photos: Sequence[str],
    tags: Iterable[Sequence[str]],
    naming: Naming = "photo.jpg.xmp",
) -> list[Problem]:
    """Mirrors the photos' tree under `folder`, which may be the photos' own.

    A sidecar that is there already gains the tags and keeps all else, such as ratings and edits.
    """
    problems = []
    for name, given in _tags_by_sidecar(photos, tags, naming).items():
        try:
            _update(folder / name, given)
        except OSError as error:
            problems.append(Problem(name, f"{error.strerror}."))
        except (ExpatError, ValueError, LookupError):
            problems.append(Problem(name, "Not a readable sidecar, so it was left as it is."))
    return problems


def zip_sidecars(
    path: Path,
    photos: Sequence[str],
    tags: Iterable[Sequence[str]],
    naming: Naming = "photo.jpg.xmp",
    progress: Progress = unreported,
) -> None:
    sidecars = _tags_by_sidecar(photos, tags, naming)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for done, (name, given) in enumerate(sidecars.items(), start=1):
            archive.writestr(name, _new_sidecar(given))
            progress(done / len(sidecars))


def _fields(tags: Iterable[str]) -> dict[str, list[str]]:
    """A tag such as "animal|cat" is a path in the tag tree, and its keyword is the last part."""
    paths = [[part.strip() for part in NOT_IN_XML.sub("", tag).split(LEVEL)] for tag in tags]
    spellings = ([path[-1] for path in paths], map(LEVEL.join, paths), map("/".join, paths))
    return {
        field: list(dict.fromkeys(filter(None, values)))
        for field, values in zip(CONTAINERS, spellings, strict=True)
    }


def _new_sidecar(tags: Iterable[str]) -> bytes:
    """Written as text, since building a document for each photo takes many times as long."""
    parts = []
    for field, values in _fields(tags).items():
        items, kind = "".join(f"<rdf:li>{escape(v)}</rdf:li>" for v in values), CONTAINERS[field]
        parts.append(f"<{field}><rdf:{kind}>{items}</rdf:{kind}></{field}>")
    return NEW_SIDECAR.format("".join(parts)).encode()


def _with_tags(sidecar: bytes, tags: Iterable[str]) -> bytes:
    document = parseString(sidecar)
    for field, values in _fields([*_earlier_tags(document), *tags]).items():
        _extend(document, field, values)
    return document.toxml("UTF-8")


def _tags_by_sidecar(
    photos: Sequence[str], tags: Iterable[Sequence[str]], naming: Naming
) -> dict[str, tuple[str, ...]]:
    """Photos without tags get none. As "photo.xmp", a.jpg and a.tif share one."""
    sidecars: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for photo, given in zip(photos, tags, strict=True):
        if given:
            stem = (
                photo.removesuffix(PurePosixPath(photo).suffix) if naming == "photo.xmp" else photo
            )
            sidecars[f"{stem}.xmp"] += tuple(given)
    return sidecars


def _update(path: Path, tags: tuple[str, ...]) -> None:
    content = _with_tags(path.read_bytes(), tags) if path.exists() else _new_sidecar(tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")  # a full disk must not cost the old sidecar
    draft.write_bytes(content)
    draft.replace(path)


def _earlier_tags(document: Document) -> list[str]:
    """Each reader trusts one of the three fields, so these must be in all of them as well."""
    return (
        _values(document, "lr:hierarchicalSubject")
        or [tag.replace("/", LEVEL) for tag in _values(document, "digiKam:TagsList")]
        or _values(document, "dc:subject")
    )


def _values(document: Document, field: str) -> list[str]:
    holder = _find(document, field)
    items = holder.getElementsByTagNameNS(RDF, "li") if holder else []
    return ["".join(node.nodeValue or "" for node in item.childNodes) for item in items]


def _extend(document: Document, field: str, values: Iterable[str]) -> None:
    present = set(_values(document, field))
    if holder := _find(document, field):
        items = holder.getElementsByTagNameNS(RDF, "*")[0]
    else:
        holder = _append(document, document.getElementsByTagNameNS(RDF, "Description")[0], field)
        items = _append(document, holder, f"rdf:{CONTAINERS[field]}")
    for value in values:
        if value not in present:
            _append(document, items, "rdf:li").appendChild(document.createTextNode(value))


def _find(document: Document, field: str) -> Element | None:
    prefix, name = field.split(":")
    return next(iter(document.getElementsByTagNameNS(NAMESPACES[prefix], name)), None)


def _append(document: Document, parent: Element, field: str) -> Element:
    prefix = field.split(":")[0]
    element = parent.appendChild(document.createElementNS(NAMESPACES[prefix], field))
    if parent.prefix != prefix:
        element.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
    return element
