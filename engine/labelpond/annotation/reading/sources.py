"""Which label files to read, and what each is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from labelpond.annotation.reading.headings import PARTS
from labelpond.annotation.reading.matching import Matched, PhotoIndex
from labelpond.annotation.reading.sheet import folded
from labelpond.annotation.reading.tables import TABLE_SUFFIXES, read_table
from labelpond.errors import InputError, Problem

LABELS_NAME = re.compile(r"label|tag|annot|class|truth", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    matched: Matched
    part: str | None  # of the rows that do not give their own


def given_sources(
    root: Path, index: PhotoIndex, train: Path | None, test: Path | None
) -> list[Source]:
    sources: list[Source] = []
    for path, part in ((train, "train"), (test, "test")):
        if path:
            try:
                sources.append(_read(root, index, path, path.name, part, sources))
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from error
    return sources


def found_sources(
    root: Path, index: PhotoIndex, files: Sequence[str]
) -> tuple[list[Source], list[Problem]]:
    """The label tables among `files`, and why each of the other files was left out."""
    sources: list[Source] = []
    problems = []
    for name in sorted(files, key=lambda name: _part_named(name) != "train"):
        part = _part_named(name)
        try:
            if not _may_be_table(name, index):
                raise InputError("Neither a photo nor a label table (CSV, TSV or text).")
            sources.append(_read(root, index, root / name, name, part, sources))
        except InputError as error:
            # Going on without the training labels would look like success.
            if part == "train" and name.lower().endswith((".csv", ".tsv")):
                raise InputError(f"{name}: {error}") from error
            problems.append(Problem(name, str(error)))
    chosen = _chosen(sources)
    unused = [source.matched.sheet.name for source in sources if source not in chosen]
    return chosen, problems + [Problem(name, "Another table gives the labels.") for name in unused]


def _may_be_table(name: str, index: PhotoIndex) -> bool:
    """A text file named after a photo is that photo's own, such as a caption or its boxes."""
    path = PurePosixPath(name.lower())
    is_sidecar = (
        path.suffix == ".txt" and path.stem not in PARTS and index.could_name_photo(path.stem)
    )
    return path.suffix in TABLE_SUFFIXES and not is_sidecar


def _read(
    root: Path, index: PhotoIndex, path: Path, name: str, part: str | None, earlier: list[Source]
) -> Source:
    training = (source.matched.sheet for source in earlier if source.part == "train")
    tags = {tag for sheet in training for entry in sheet.entries for tag in entry.tags}
    sheet = read_table(path, index.could_name_photo, set(map(folded, tags)))
    if part != "test" and not any(entry.tags for entry in sheet.entries):
        raise InputError("No row has a tag.")
    return Source(index.match(replace(sheet, name=name), _nearby_folders(root, path)), part)


def _nearby_folders(root: Path, table: Path) -> list[str]:
    """Where `a/train.csv` most likely means by `1.jpg`: in `a`, or in `a/train`."""
    folder, root = table.parent.resolve(), root.resolve()
    beside = folder.relative_to(root) if folder.is_relative_to(root) else Path()
    namesakes = [word for word in _words(table.stem) if word in PARTS]
    return [path.as_posix() for path in (beside, *(beside / word for word in namesakes))]


def _part_named(name: str) -> str | None:
    """The part that a file's name gives, or else its nearest folder's."""
    for piece in reversed(PurePosixPath(name).parts):
        if parts := {PARTS[word] for word in _words(piece) if word in PARTS}:
            return parts.pop() if len(parts) == 1 else None
    return None


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def _chosen(sources: list[Source]) -> list[Source]:
    named = [source for source in sources if source.part]
    if any(source.part == "train" for source in named):
        return named
    unnamed = [
        source
        for source in sources
        if not source.part and "submission" not in _words(source.matched.sheet.name)
    ]
    unnamed = [s for s in unnamed if LABELS_NAME.search(s.matched.sheet.name)] or unnamed
    owners: dict[int, str] = {}
    for source in unnamed:
        name = source.matched.sheet.name
        for row, _ in source.matched.entries:
            if owners.setdefault(row, name) != name:
                raise InputError(
                    f"{owners[row]} and {name} label the same photos. "
                    "Keep one, or name them train and test."
                )
    return unnamed + named
