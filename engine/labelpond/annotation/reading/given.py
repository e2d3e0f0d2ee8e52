"""Labels that the user points at, as a file or a folder, for training or for testing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.formats.name_lists import NAME_LIST
from labelpond.annotation.reading.matching import LabelSource, MatchedSheet, PhotoIndex
from labelpond.annotation.reading.options import ReadingOptions
from labelpond.annotation.reading.photos import has_photo_suffix
from labelpond.annotation.reading.sources import (
    SETTINGS,
    FoundLabels,
    choose_sources,
    read_sheets,
    with_entries,
)
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond.files import list_files

FOLDERS_ABOVE = 3  # in which a class list is sought, as for `set/labels/train`


def given_sources(
    root: Path, index: PhotoIndex, train: Path | None, test: Path | None, options: ReadingOptions
) -> FoundLabels:
    """Read the labels that the user gave for training and for testing."""
    whole = FoundLabels([], [])
    for path, part in ((train, "train"), (test, "test")):
        if path:
            candidates = candidates_at(path, index, options)
            entries = (e for source in whole.sources for e in source.matched.sheet.entries)
            candidates.known.update(map(folded, {tag for entry in entries for tag in entry.tags}))
            found = _read(root, path, candidates, options)
            sources = list(_for_part(found.sources, part))
            if part == "train" and not any(_has_tags(source) for source in sources):
                raise InputError(f"{path.name}: No row has a tag.")
            whole = replace(
                found,
                sources=whole.sources + sources,
                problems=whole.problems + found.problems,
                notes=whole.notes + found.notes,
            )
    return whole


def _has_tags(source: LabelSource) -> bool:
    return any(entry.tags or entry.run_tags for _, entry in source.matched.entries)


def candidates_at(path: Path, index: PhotoIndex, options: ReadingOptions) -> LabelCandidates:
    """Return the candidates at a path. A `data.yaml` stands for the folder that it describes."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    path = path.absolute()
    folder = path if path.is_dir() else path.parent
    files = list_files(folder) if folder == path or SETTINGS.fullmatch(path.name) else [path.name]
    photos = list(filter(has_photo_suffix, files))
    lists = list(dict.fromkeys([*name_lists_in(folder, files), *_name_lists_above(folder)]))
    others = set(files).difference(photos)
    return LabelCandidates(folder, others, photos, index, lists, options, is_given=True)


def name_lists_in(folder: Path, files: Sequence[str]) -> list[Path]:
    return [folder / name for name in files if NAME_LIST.fullmatch(name.rpartition("/")[2])]


def _name_lists_above(folder: Path) -> Iterator[Path]:
    for place in (folder, *folder.parents[:FOLDERS_ABOVE]):
        with suppress(OSError):
            yield from name_lists_in(place, sorted(entry.name for entry in place.iterdir()))


def _read(
    root: Path, path: Path, candidates: LabelCandidates, options: ReadingOptions
) -> FoundLabels:
    sheets = read_sheets(candidates)
    if path.is_file() and sheets.parts and not candidates.has_label_files:
        return _labels_of_listed(root, path, candidates.index.match(sheets.parts[0]), candidates)
    found = choose_sources(root, candidates, sheets, candidates.index, options.source)
    if not found.sources:
        if found.problems:
            raise InputError(str(found.problems[0]))
        raise InputError(f"{path.name}: It holds no labels.")
    return found


def _labels_of_listed(
    root: Path, path: Path, listed: MatchedSheet, candidates: LabelCandidates
) -> FoundLabels:
    """Label the photos that a `train.txt` lists, from the labels beside it or in `root`."""
    rows = {row for row, _ in listed.entries}
    for folder in (root,) if path.resolve().is_relative_to(root.resolve()) else (path.parent, root):
        around = candidates_at(folder, candidates.index, ReadingOptions())
        around.photos = ()  # folders' names are not what such a list refers to
        sheets = replace(read_sheets(around), parts=[])
        found = choose_sources(root, around, sheets, candidates.index, None)
        if sources := list(_limited_to(rows, found.sources)):
            return FoundLabels(sources, listed.problems)
    raise InputError(f"{path.name}: It names photos but has no column of labels.")


def _limited_to(rows: set[int], sources: list[LabelSource]) -> Iterator[LabelSource]:
    """Keep the sources' labels of these photos, without any split of their own."""
    for source in sources:
        entries = [(row, replace(e, part=None)) for row, e in source.matched.entries if row in rows]
        if entries:
            yield with_entries(source, entries, None)


def _for_part(sources: list[LabelSource], part: str) -> Iterator[LabelSource]:
    """Yield the sources as labels for this part.

    A folder of training and test files keeps its split, like a table with a split column.
    """
    parts = {entry.part or s.part for s in sources for _, entry in s.matched.entries}
    is_split = len(parts - {None}) > 1
    for source in sources:
        entries = source.matched.entries
        if is_split and source.part:
            entries = [(row, replace(e, part=e.part or source.part)) for row, e in entries]
        elif parts == {"train"} and part == "test" and not source.matched.sheet.entries[0].part:
            entries = [(row, replace(entry, part=None)) for row, entry in entries]
        yield with_entries(source, entries, part)
