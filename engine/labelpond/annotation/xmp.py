"""Tags as XMP sidecars, which digiKam, darktable and Immich read. Photos are never changed."""

import os
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Literal
from xml.parsers.expat import ExpatError

from labelpond.annotation.reading import marks
from labelpond.annotation.reading.keywords import (
    Keywords,
    embedded_keywords,
    joined,
    read_packet,
    sidecar_names,
)
from labelpond.annotation.reading.paths import path_of
from labelpond.annotation.spelling import folded
from labelpond.annotation.xmp_packets import new_packet, updated_packet
from labelpond.errors import InputError, Problem

# "photo.jpg.xmp" is what darktable and digiKam write, and "photo.xmp" what Lightroom does.
Naming = Literal["photo.jpg.xmp", "photo.xmp"]
Tagged = Iterable[tuple[str, Keywords]]  # each photo's path, with its keywords


def from_run(photos: Iterable[str], tags: Iterable[Sequence[str]]) -> Tagged:
    """Mark each photo's tags as a run's, so that no import takes them for labels."""
    for photo, own in zip(photos, tags, strict=True):
        if own:
            yield photo, Keywords(tuple(own), {marks.FROM_RUN: list(own)})


def write_sidecars(
    folder: Path, originals: Path, tagged: Tagged, naming: Naming = "photo.jpg.xmp"
) -> list[Problem]:
    """Mirror the tree of the photos in `originals` under `folder`, which may be the same.

    Programs prefer a sidecar to all else, so a new one starts from the photo's other sidecar and
    its own keywords. One that is there already gains the tags, and keeps its ratings and edits.
    """
    problems = []
    for name, photos, keywords in _by_sidecar(tagged, naming):
        try:
            _replace(folder / name, _merged_packet(folder / name, originals, photos, keywords))
        except OSError as error:
            problems.append(Problem(name, f"{error.strerror}."))
        except (ExpatError, InputError, ValueError, LookupError, RecursionError):
            problems.append(
                Problem(name, "A sidecar of its photo is unreadable, and is left alone.")
            )
    return problems


def zip_sidecars(file: Path | BinaryIO, tagged: Tagged, naming: Naming = "photo.jpg.xmp") -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, _, keywords in _by_sidecar(tagged, naming):
            archive.writestr(name.encode(errors="replace").decode(), new_packet(keywords))


def _by_sidecar(tagged: Tagged, naming: Naming) -> Iterator[tuple[str, list[str], Keywords]]:
    """Group the photos by sidecar. With the naming "photo.xmp", a.jpg and a.tif share one."""
    if naming == "photo.jpg.xmp":
        yield from ((sidecar_names(photo)[0], [photo], keywords) for photo, keywords in tagged)
        return
    shared: dict[str, dict[str, Keywords]] = defaultdict(dict)
    for photo, keywords in tagged:
        shared[sidecar_names(photo)[1]][photo] = keywords
    yield from ((name, list(own), joined(own.values())) for name, own in shared.items())


def _merged_packet(target: Path, originals: Path, photos: Sequence[str], new: Keywords) -> bytes:
    others = [originals / name for photo in photos for name in sidecar_names(photo)]
    others += [path.with_suffix(".XMP") for path in others]
    packets = [path.read_bytes() for path in dict.fromkeys([target, *others]) if path.is_file()]
    earlier = list(map(read_packet, packets))
    if not any(keywords.outranks_embedded for keywords in earlier):
        earlier += [embedded_keywords(originals / photo) for photo in photos]
    keywords = _merged(joined(earlier), new)
    return updated_packet(packets[0], keywords) if packets else new_packet(keywords)


def _merged(earlier: Keywords, new: Keywords) -> Keywords:
    """Add the tags that are new. `cat` is not, beside `animal|cat`, and nor is `animal`."""
    present = set()
    for path in map(_key, earlier.tags):
        present |= {path[:depth] for depth in range(1, len(path) + 1)} | {(name,) for name in path}
    added = [tag for tag in new.tags if _key(tag) not in present]
    by_people = set(map(_key, new.by_people))
    suspects = [*earlier.marks.get(marks.FROM_RUN, ()), *added]
    stated = new.marks if marks.UNLISTED in new.marks else earlier.marks
    run_tags = [tag for tag in suspects if _key(tag) not in by_people]
    return Keywords((*earlier.tags, *added), stated | {marks.FROM_RUN: run_tags})


def _key(tag: str) -> tuple[str, ...]:
    return tuple(map(folded, path_of(tag)))


def _replace(path: Path, content: bytes) -> None:
    """Swap the file in whole, so that a full disk or a power cut cannot cost the old sidecar."""
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    with draft.open("wb") as file:
        file.write(content)
        if path.exists():
            shutil.copymode(path, draft)
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)
