"""Keywords, in XMP packets and in photos' IPTC records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element

from PIL import Image, IptcImagePlugin
from PIL.ImageFile import ImageFile

from labelpond.annotation.concepts import PATH_SEPARATOR
from labelpond.annotation.reading import marks
from labelpond.annotation.reading.paths import path_of
from labelpond.annotation.reading.photos import opened
from labelpond.annotation.reading.text import decoded, parse_xml
from labelpond.annotation.spelling import folded, tidied
from labelpond.errors import InputError

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
}
FLAT, TREE, DIGIKAM_TREE = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
# Marks are items such as `labelpond:from_run=sky`, in a standard field that any tool can copy.
MARKS, MARK_PREFIX = "dc:relation", "labelpond:"
TOOLKIT = "{adobe:ns:meta/}xmptk"
PROGRAMS_OWN = {"darktable", "_digikam_internal_tags_"}  # the roots of their bookkeeping
IPTC_KEYWORDS, IPTC_LONGEST = (2, 25), 64


@dataclass(frozen=True)
class Keywords:
    tags: tuple[str, ...] = ()  # as paths, with those that a run gave
    marks: dict[str, list[str]] = field(default_factory=dict)  # by the fields of `marks`
    is_cleared: bool = False  # it has a field for keywords, with nothing in it

    @property
    def by_people(self) -> tuple[str, ...]:
        from_run = set(self.marks.get(marks.FROM_RUN, ()))
        return tuple(tag for tag in self.tags if tag not in from_run)

    @property
    def outranks_embedded(self) -> bool:
        """Tell whether a sidecar's keywords replace the photo's own, which may be out of date."""
        return bool(self.by_people) or marks.UNLISTED in self.marks


def joined(keywords: Iterable[Keywords]) -> Keywords:
    """Pool several packets. A tag stays a run's only if no packet has it from people."""
    packets = list(keywords)
    by_people = {tag for each in packets for tag in each.by_people}
    pooled: dict[str, list[str]] = defaultdict(list)
    for name, values in chain.from_iterable(each.marks.items() for each in packets):
        pooled[name] += [v for v in values if name != marks.FROM_RUN or v not in by_people]
    tags = tuple(dict.fromkeys(tag for each in packets for tag in each.tags))
    return Keywords(tags, dict(pooled), any(each.is_cleared for each in packets))


def read_packet(packet: bytes, more: Sequence[str] = ()) -> Keywords:
    """Read an XMP packet, and `more` flat keywords that go with it."""
    root = parse_xml(packet.rstrip(b"\0"))
    flat, tree, digikam = (_items(root, name) for name in (FLAT, TREE, DIGIKAM_TREE))
    tags = _as_paths([*flat, *more], tree, digikam)
    stated = defaultdict(list)
    for item in _items(root, MARKS):
        if item.startswith(MARK_PREFIX):
            name, _, value = item.removeprefix(MARK_PREFIX).partition("=")
            stated[name].append(value)
    if root.get(TOOLKIT) == "Labelpond" and not stated:  # until 0.3.0 it wrote only runs' tags
        stated[marks.FROM_RUN] = list(tags)
    is_cleared = not (flat or tree or digikam) and root.find(f".//{FLAT}", NAMESPACES) is not None
    return Keywords(tags, dict(stated), is_cleared)


def embedded_keywords(photo: Path) -> Keywords:
    """Read a photo's own XMP and IPTC. Whatever cannot be read of them counts as empty."""
    try:
        with opened(photo, for_pixels=False) as image:
            packet, iptc = image.info.get("xmp") or b"", _iptc_keywords(image)
    except InputError:
        return Keywords()
    with suppress(InputError):
        if packet:
            return read_packet(packet.encode() if isinstance(packet, str) else bytes(packet), iptc)
    return Keywords(_as_paths(iptc, [], []))


def _iptc_keywords(image: Image.Image) -> list[str]:
    if not isinstance(image, ImageFile):
        return []
    try:
        values = (IptcImagePlugin.getiptcinfo(image) or {}).get(IPTC_KEYWORDS) or []
        text = decoded(values if isinstance(values, bytes) else b"\n".join(filter(None, values)))
    except (InputError, OSError, SyntaxError, ValueError, TypeError):
        return []
    return list(filter(None, map(tidied, text.split("\n"))))


def _items(root: Element, name: str) -> list[str]:
    texts = (item.text or "" for item in root.iterfind(f".//{name}//rdf:li", NAMESPACES))
    return list(filter(None, map(tidied, texts)))


def _as_paths(flat: Sequence[str], tree: Sequence[str], digikam: Sequence[str]) -> tuple[str, ...]:
    """Join the three fields. Programs repeat a tree's names as flat keywords, which are dropped."""
    unsplit = {tag.replace(PATH_SEPARATOR, "/") for tag in tree}  # `AC/DC` is no path
    rest = [tag for tag in digikam if tag not in unsplit]
    paths = [*tree, *(tag if tag in flat else tag.replace("/", PATH_SEPARATOR) for tag in rest)]
    paths += [tag for tag in flat if PATH_SEPARATOR in tag]
    names = {folded(name) for tag in paths for name in path_of(tag)}
    cut_short = {tag[:IPTC_LONGEST].strip() for tag in flat if len(tag) > IPTC_LONGEST}
    paths += [tag for tag in flat if folded(tag) not in names and tag not in cut_short]
    return tuple(tag for tag in dict.fromkeys(paths) if not _is_programs_own(tag))


def _is_programs_own(tag: str) -> bool:
    root, *below = path_of(tag)
    return bool(below) and root.lower() in PROGRAMS_OWN


def sidecar_names(photo: str) -> tuple[str, str]:
    """Name a photo's two possible sidecars, `a.jpg.xmp` and `a.xmp`."""
    return f"{photo}.xmp", f"{photo.removesuffix(Path(photo).suffix)}.xmp"
