"""Writing keywords into XMP packets, new or old."""

import re
from collections.abc import Iterable
from xml.dom.minidom import Document, Element
from xml.sax.saxutils import escape

from defusedxml.minidom import parseString

from labelpond.annotation.reading.keywords import (
    DIGIKAM_TREE,
    FLAT,
    MARK_PREFIX,
    MARKS,
    NAMESPACES,
    TREE,
    Keywords,
)
from labelpond.annotation.reading.paths import path_of

RDF = NAMESPACES["rdf"]
CONTAINERS = {FLAT: "Bag", TREE: "Bag", DIGIKAM_TREE: "Seq", MARKS: "Bag"}
TOOLKIT = "Labelpond XMP 2"  # a plain "Labelpond" is read as a run's tags that have no marks
NEW_PACKET = (
    '<?xml version="1.0" encoding="UTF-8"?>'
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{TOOLKIT}"><rdf:RDF '
    + " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    + '><rdf:Description rdf:about="">{}</rdf:Description></rdf:RDF></x:xmpmeta>'
)
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def new_packet(keywords: Keywords) -> bytes:
    """Write it as text, since building a document for each photo takes many times as long."""
    parts = []
    for field, values in _fields(keywords).items():
        items, kind = "".join(f"<rdf:li>{escape(v)}</rdf:li>" for v in values), CONTAINERS[field]
        if values:
            parts.append(f"<{field}><rdf:{kind}>{items}</rdf:{kind}></{field}>")
    return NEW_PACKET.format("".join(parts)).encode()


def updated_packet(packet: bytes, keywords: Keywords) -> bytes:
    """Add the keywords that a packet lacks, and replace Labelpond's marks. All else stays."""
    document = parseString(packet)
    if document.documentElement.getAttribute("x:xmptk") == "Labelpond":
        document.documentElement.setAttribute("x:xmptk", TOOLKIT)
    for item in _items(document, MARKS):
        if _text(item).startswith(MARK_PREFIX) and item.parentNode:
            item.parentNode.removeChild(item)
    for field, values in _fields(keywords).items():
        _extend(document, field, values)
    return document.toxml("UTF-8")


def _fields(keywords: Keywords) -> dict[str, list[str]]:
    """Put every keyword in all three fields, since each program trusts only one of them."""
    paths = list(map(path_of, keywords.tags))
    marks = [f"{MARK_PREFIX}{name}={v}" for name, values in keywords.marks.items() for v in values]
    spellings = ([path[-1] for path in paths], map("|".join, paths), map("/".join, paths), marks)
    return {
        field: list(dict.fromkeys(filter(None, (NOT_IN_XML.sub("", value) for value in values))))
        for field, values in zip(CONTAINERS, spellings, strict=True)
    }


def _items(document: Document, field: str) -> list[Element]:
    holder = _find(document, field)
    return list(holder.getElementsByTagNameNS(RDF, "li")) if holder else []


def _text(item: Element) -> str:
    return "".join(node.nodeValue or "" for node in item.childNodes)


def _extend(document: Document, field: str, values: Iterable[str]) -> None:
    present = set(map(_text, _items(document, field)))
    if not (lacking := [value for value in values if value not in present]):
        return
    if holder := _find(document, field):
        items = holder.getElementsByTagNameNS(RDF, "*")[0]
    else:
        holder = _append(document, document.getElementsByTagNameNS(RDF, "Description")[0], field)
        items = _append(document, holder, f"rdf:{CONTAINERS[field]}")
    for value in lacking:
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
