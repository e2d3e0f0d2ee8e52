"""A folder of photos together with its labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from posixpath import commonpath, dirname

import numpy as np

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.reading.assembly import assemble
from labelpond.annotation.reading.formats.candidates import LabelCandidates
from labelpond.annotation.reading.given import candidates_at, given_sources, name_lists_in
from labelpond.annotation.reading.matching import LabelSource, PhotoIndex
from labelpond.annotation.reading.metadata import Metadata
from labelpond.annotation.reading.options import Alternative, ReadingOptions
from labelpond.annotation.reading.photos import has_photo_content, has_photo_suffix
from labelpond.annotation.reading.raw import raw_twins
from labelpond.annotation.reading.sources import FoundLabels, choose_sources, read_sheets
from labelpond.annotation.reading.splits import hold_out, photo_groups
from labelpond.errors import InputError, Problem
from labelpond.files import list_files, listing

LABEL_SUFFIXES = (".txt", ".xml", ".json", ".xmp", ".csv")
VOC_MASK = re.compile(r"(^|/)Segmentation(Class|Object)/")  # named like their photos
DESCRIBED_FILES = 6
AS_FOUND = ReadingOptions()


class NoPhotos(InputError):
    pass


@dataclass(frozen=True)
class Collection:
    root: Path
    photos: tuple[str, ...]  # sorted POSIX paths, relative to `root`; not yet decoded
    labels: Labels
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]  # how the labels were read, in sentences
    source: str = "none"  # the id of the alternative that was used
    alternatives: tuple[Alternative, ...] = ()
    separator: str | None = None  # that was used, if the labels have lists of tags
    absent: str = "no"  # or "unknown": what a missing tag was taken to mean
    stated_split: np.ndarray | None = None  # uint8 `Split`s, 0 where the files give no side
    metadata: Mapping[str, Metadata] = field(default_factory=dict)  # by photo, from label tables
    has_sidecars: bool = False  # the photos came with XMP files or keywords
    declares_concepts: bool = False  # as a table with a column for each does, unlike lists of tags


def read_collection(
    root: Path,
    *,
    train: Path | None = None,
    test: Path | None = None,
    options: ReadingOptions = AS_FOUND,
    test_share: float = 0.2,
    seed: int = 0,
    known: Sequence[str] = (),
) -> Collection:
    """Read the photos under `root`, with the given labels or else those found among them.

    Only in the second case is a wrapping folder dropped, and `test_share` of the labelled photos
    held out if the labels give no test set. `known` photos are elsewhere, but can be labelled.
    """
    files, unlisted = listing(root)
    if not (train or test):
        root, files = _unwrapped(root, files)
    own, twins = _photos_among(root, files)
    index = PhotoIndex(_with_known(own, known), elsewhere=set(known).difference(own))
    if train or test:
        found = given_sources(root, index, train, test, options)
    else:
        others = set(files).difference(own, twins)
        lists = name_lists_in(root, sorted(others))
        candidates = LabelCandidates(root, others, own, index, lists, options)
        found = choose_sources(root, candidates, read_sheets(candidates), index, options.source)
    if twins:
        note = f"RAW files that give way to another file of the same shot: {len(twins):,}."
        found = replace(found, notes=(*found.notes, note))
    collection = _collect(root, tuple(index.photos), found, unlisted, own)
    return collection if train or test else _with_test_set(collection, options, test_share, seed)


def read_labels(path: Path, options: ReadingOptions = AS_FOUND) -> Collection:
    """Read a file or folder of labels without its photos, which are named as the labels say."""
    candidates = candidates_at(path, PhotoIndex(()), options)
    sheets = read_sheets(candidates)
    entries = (e for own in sheets.by_format.values() for sheet in own for e in sheet.entries)
    photos = tuple(sorted({entry.photo for entry in entries} - {""}))
    if not photos:
        if candidates.problems:
            raise InputError(str(candidates.problems[0]))
        raise InputError(f"{path.name} holds no photos, scans or labels.")
    found = choose_sources(
        candidates.folder, candidates, sheets, PhotoIndex(photos), options.source
    )
    return _collect(candidates.folder, photos, found, [], photos)


def list_photos(root: Path) -> tuple[str, ...]:
    """List the photos under `root`, with no regard to labels."""
    return _with_known(_photos_among(root, list_files(root))[0], ())


def _photos_among(root: Path, files: list[str]) -> tuple[list[str], set[str]]:
    """Give the photos, and apart from them the RAW files that repeat one."""

    def is_photo(name: str) -> bool:
        if has_photo_suffix(name):
            return not VOC_MASK.search(name)
        return not name.endswith(LABEL_SUFFIXES) and has_photo_content(root / name)

    photos = list(filter(is_photo, files))
    twins = raw_twins(photos)
    return [photo for photo in photos if photo not in twins], twins


def _with_known(photos: list[str], known: Sequence[str]) -> tuple[str, ...]:
    if not photos and not known:
        raise NoPhotos("No photos were found (such as JPEG, PNG, TIFF, WebP, HEIC or RAW).")
    return tuple(sorted({*photos, *known}))


def _unwrapped(root: Path, files: list[str]) -> tuple[Path, list[str]]:
    wrapper = commonpath({dirname(name) for name in files} or [""])
    return root / wrapper, [name.removeprefix(f"{wrapper}/") for name in files]


def _collect(
    root: Path, photos: tuple[str, ...], found: FoundLabels, left: list[Problem], own: Sequence[str]
) -> Collection:
    """Assemble the collection.

    Photos that are not its `own` lie elsewhere, and may have labels there.
    """
    sources = found.sources
    assembled = assemble(photos, sources)
    labels = assembled.labels
    unmatched = [problem for source in sources for problem in source.matched.problems]
    notes = list(map(_describe, sources[:DESCRIBED_FILES]))
    if rest := sources[DESCRIBED_FILES:]:
        notes.append(f"{len(rest):,} more files or folders are read in the same way.")
    notes += [*assembled.notes, *found.notes]
    if not sources:
        notes.append("No labels were read, so the photos are unlabelled.")
    elif unlabelled := len(set(own).difference(compress(photos, labels.split))):
        notes.append(f"Photos with no row are unlabelled: {unlabelled:,} of {len(own):,}.")
    problems = (*left, *found.problems, *unmatched, *assembled.problems)
    separator = next(filter(None, (source.matched.sheet.separator for source in sources)), None)
    is_complete = all(source.matched.sheet.unlisted == Answer.NO for source in sources)
    if not is_complete:
        notes.append("A tag that a photo lacks is not taken as a “no”.")
    return Collection(
        root,
        photos,
        labels,
        problems,
        tuple(notes),
        found.id,
        found.alternatives,
        separator,
        absent="no" if is_complete else "unknown",
        stated_split=assembled.stated_split,
        metadata=_metadata(photos, sources),
        has_sidecars=found.has_sidecars,
        declares_concepts=any(source.matched.sheet.concepts for source in sources),
    )


def _metadata(photos: Sequence[str], sources: Sequence[LabelSource]) -> dict[str, Metadata]:
    metadata: dict[str, Metadata] = {}
    for source in sources:
        for row, entry in source.matched.entries:
            if entry.metadata:
                metadata.setdefault(photos[row], {}).update(entry.metadata)
    return metadata


def _describe(source: LabelSource) -> str:
    sheet, entries, count = source.matched.sheet, source.matched.entries, len(source.rows)
    parts = {entry.part for _, entry in entries} - {None}
    part = None if len(parts) > 1 else next(iter(parts), source.part)
    purpose = {"train": "training ", None: ""}.get(part, f"{part} ")
    noun = "photo" if count == 1 else "photos"
    sentences = [f"{sheet.name} labels {count:,} {purpose}{noun}.", *sheet.notes]
    if len(parts) > 1:
        sentences.append("The upload says which are for training.")
    if run_tags := sum(len(entry.run_tags) for _, entry in entries):
        sentences.append(f"Tags that a model gave are not labels, and are left out: {run_tags:,}.")
    if unmatched := len(source.matched.problems):
        sentences.append(f"Names that match no photo: {unmatched:,}.")
    return " ".join(sentences)


def _with_test_set(
    collection: Collection, options: ReadingOptions, test_share: float, seed: int
) -> Collection:
    labels, notes = collection.labels, collection.notes
    if options.split == "seeded" and len(labels.rows(Split.TEST)):
        labels = replace(labels, split=labels.split.clip(max=int(Split.TRAIN)))
        notes += ("The upload's own split is not used.",)
    if hold_out(labels, test_share, seed) is not labels:  # only then are the photos opened
        groups = photo_groups(
            collection.root, collection.photos, options.group, collection.metadata
        )
        split = hold_out(labels, test_share, seed, groups)
        notes += (
            f"{len(split.rows(Split.TEST)):,} of the {len(labels.rows(Split.TRAIN)):,} labelled "
            f"photos were held out for testing, stratified by concept (seed {seed}).",
        )
        if options.group:
            notes += (f"Photos of one {options.group} stay on one side.",)
        labels = split
    return replace(collection, labels=labels, notes=notes)
