"""A folder of photos together with its labels."""

from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import commonpath, dirname

from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.reading.assembly import assemble
from labelpond.annotation.reading.matching import PhotoIndex
from labelpond.annotation.reading.photos import has_photo_content, has_photo_suffix
from labelpond.annotation.reading.sources import Source, found_sources, given_sources
from labelpond.annotation.reading.splits import stratified_test_rows
from labelpond.errors import InputError, Problem
from labelpond.files import list_files


@dataclass(frozen=True)
class Collection:
    root: Path
    photos: tuple[str, ...]  # sorted POSIX paths, relative to `root`; not yet decoded
    labels: Labels
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]  # how the labels were read, in sentences


def read_collection(
    root: Path,
    *,
    train: Path | None = None,
    test: Path | None = None,
    test_share: float = 0.2,
    seed: int = 0,
) -> Collection:
    """The photos under `root`, labelled by the given tables or else by those found among them.

    Only in the second case is a wrapping folder dropped, and `test_share` of the labelled photos
    held out if the tables give no test set.
    """
    if not 0 <= test_share < 1:
        raise InputError("The test share must be at least 0 and less than 1.")
    if train or test:
        photos = list_photos(root)
        return _collect(root, photos, given_sources(root, PhotoIndex(photos), train, test), [])
    root, files = _unwrapped(root)
    photos = _photos_among(root, files)
    others = sorted(set(files) - set(photos))
    collection = _collect(root, photos, *found_sources(root, PhotoIndex(photos), others))
    return _with_test_set(collection, test_share, seed)


def list_photos(root: Path) -> tuple[str, ...]:
    """The photos under `root`, with no regard to labels."""
    return _photos_among(root, list_files(root))


def _photos_among(root: Path, files: list[str]) -> tuple[str, ...]:
    photos = tuple(n for n in files if has_photo_suffix(n) or has_photo_content(root / n))
    if not photos:
        raise InputError("No photos were found (JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC or AVIF).")
    return photos


def _unwrapped(root: Path) -> tuple[Path, list[str]]:
    files = list_files(root)
    wrapper = commonpath({dirname(name) for name in files} or [""])
    return root / wrapper, [name.removeprefix(f"{wrapper}/") for name in files]


def _collect(
    root: Path, photos: tuple[str, ...], sources: list[Source], problems: list[Problem]
) -> Collection:
    labels, conflicts, remarks = assemble(photos, sources)
    unmatched = [problem for source in sources for problem in source.matched.problems]
    notes = [*map(_describe, sources), *remarks]
    if not sources:
        notes.append("No label table was read, so the photos are unlabelled.")
    elif unlabelled := len(labels.rows(Split.UNLABELLED)):
        notes.append(f"Photos with no row are unlabelled: {unlabelled:,} of {len(photos):,}.")
    return Collection(root, photos, labels, (*problems, *unmatched, *conflicts), tuple(notes))


def _describe(source: Source) -> str:
    sheet, entries = source.matched.sheet, source.matched.entries
    count = len({row for row, _ in entries})
    split_itself = any(entry.part for entry in sheet.entries)
    purpose = {"train": "training ", None: ""}.get(source.part, f"{source.part} ")
    photos = f"{count:,} {'' if split_itself else purpose}photo{'s' * (count != 1)}"
    sentences = [f"{sheet.name} labels {photos}.", *sheet.notes]
    if split_itself:
        sentences.append("Its split column says which are for training.")
    if unmatched := len(sheet.entries) - len(entries):
        sentences.append(f"Rows that match no photo: {unmatched:,}.")
    return " ".join(sentences)


def _with_test_set(collection: Collection, test_share: float, seed: int) -> Collection:
    labels = collection.labels
    rows = labels.rows(Split.TRAIN)
    if len(labels.rows(Split.TEST)) or len(rows) < 2 or not test_share:
        return collection
    held_out = rows[stratified_test_rows(labels.tags[rows], test_share, seed)]
    split = labels.split.copy()
    split[held_out] = Split.TEST
    note = (
        f"No test set was given, so {len(held_out):,} of the {len(rows):,} labelled photos "
        f"were held out, stratified by concept (seed {seed})."
    )
    return replace(collection, labels=replace(labels, split=split), notes=(*collection.notes, note))
