"""Gathering numbered pictures into stacks of slices."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.pictures import picture_size, thumbnail
from labelpond.segmentation.reading.names import MASK, NamedFile

NUMBERED = re.compile(r"(.*?)[-_. (]*(?:slice|z)?[-_. ]*(\d{1,9})\)?(\D*)", re.IGNORECASE)
PERSON = re.compile(r"(.*[-_. ])?(case|patient|pat|pt|subject|sub|p|y|n|no|yes)", re.IGNORECASE)

THUMBNAIL_SIDE, COMPARED_PAIRS = 64, 5
# The correlation of their detail is over 0.7 between neighbouring slices of a head, even 6 mm
# apart, and under 0.3 between slices of different heads.
ALIKE = 0.5

Key = tuple[PurePosixPath, str, str]  # a stack's folder, stem and role


def stack_pictures(files: Sequence[NamedFile], wanted: bool | None) -> Iterator[NamedFile]:
    """Stack numbered pictures. `wanted` settles whether numbers count slices or separate cases."""
    runs: dict[Key, list[tuple[int, NamedFile]]] = defaultdict(list)
    for file in files:
        if numbered := NUMBERED.fullmatch(file.stem):
            stem = (numbered[1] + numbered[3]).strip("-_. ")
            runs[file.folder, stem, file.role].append((int(numbered[2]), file))
        else:
            yield file
    decided = {
        key[:2]: wanted is not False and _is_stack(key[1], run, wanted)
        for key, run in runs.items()
        if key[2] != MASK
    }
    with_stacks = {folder for (folder, _), is_stack in decided.items() if is_stack}
    for (folder, stem, _), run in runs.items():
        numbers_differ = len(dict(run)) == len(run)
        without_scan = folder in with_stacks or (wanted and len(run) > 1)
        if numbers_differ and decided.get((folder, stem), without_scan):
            yield _stack(stem, dict(run))
        else:
            yield from (file for _, file in run)


def aligned(file: NamedFile, main: NamedFile) -> NamedFile:
    """Give a mask a slice for each of the main scan's, since many sets leave out the empty ones."""
    own, wanted = file.numbers, main.numbers
    shifts = {a - b for a, b in zip(own, wanted, strict=False)}
    if not own or not wanted or (len(own) == len(wanted) and len(shifts) == 1):
        return file
    by_number = dict(zip(own, file.source.paths, strict=True))
    if not by_number.keys() <= set(wanted):
        stray = min(by_number.keys() - set(wanted))
        raise InputError(f"It has a slice {stray}, which {main.source.label} lacks.")
    note = f"{len(wanted) - len(own)} of the {len(wanted)} slices have no file, and are empty."
    paths = tuple(map(by_number.get, wanted))
    return replace(file, source=replace(file.source, paths=paths, notes=(note,)))


def _is_stack(stem: str, run: list[tuple[int, NamedFile]], wanted: bool | None) -> bool:
    if len(run) < 2:
        return False
    sizes = set(filter(None, (_size(file) for _, file in run)))
    if any(pages > 1 for _, _, pages in sizes):
        return False
    first = run[0][1]
    folder = first.source.path.parent.name.lower()
    # `images/1.png` is one of many patients; `anna/images/1.png` and `images/a7_1.png` are not.
    pooled = folder == "images" and not first.folder.parts
    counts_people = (pooled and not re.search(r"\d", stem)) or PERSON.fullmatch(stem)
    counts_slices = "slice" in first.stem.lower() or stem.lower() == folder
    if wanted:
        return True
    is_named_so = counts_slices or not (len(sizes) > 1 or counts_people)
    return is_named_so and not _neighbours_differ([file for _, file in sorted(dict(run).items())])


def _neighbours_differ(files: list[NamedFile]) -> bool:
    """Compare a few pairs from the middle. Blank pictures and sheer noise prove nothing."""
    starts = np.linspace(0.25, 0.75, COMPARED_PAIRS) * (len(files) - 2)
    correlations = []
    for start in np.unique(starts.round().astype(int)):
        pair = [_detail(file) for file in files[start : start + 2]]
        if len(pair) == 2 and pair[0] is not None and pair[1] is not None:
            correlations.append(np.corrcoef(pair[0], pair[1])[0, 1])
    return bool(correlations) and bool(np.median(correlations) < ALIKE)


def _detail(file: NamedFile) -> np.ndarray | None:
    """Return a picture's edges, since any two heads are alike as bright ovals."""
    try:
        shades = thumbnail(file.source.path, THUMBNAIL_SIDE)
    except Exception:  # reading the stack will say what is wrong
        return None
    # In noise, nearby pixels differ as much as any two.
    if shades is None or np.mean((shades[2:] - shades[:-2]) ** 2) >= shades.var():
        return None
    return (ndimage.gaussian_filter(shades, 1) - ndimage.gaussian_filter(shades, 3)).ravel()


def _size(file: NamedFile) -> tuple[int, int, int] | None:
    try:
        return picture_size(file.source.path)
    except Exception:  # reading the stack will say what is wrong
        return None


def _stack(stem: str, by_number: dict[int, NamedFile]) -> NamedFile:
    numbers = tuple(sorted(by_number))
    first = by_number[numbers[0]]
    steps = [after - before for before, after in pairwise(numbers)]
    gaps = [number for number, step in zip(numbers, steps, strict=False) if step > min(steps)]
    notes = [f"The slices' numbers skip after {gap}." for gap in gaps[:1] if first.role != MASK]
    source = replace(
        first.source,
        paths=tuple(by_number[number].source.path for number in numbers),
        label=f"{first.source.label} and {len(numbers) - 1:,} more",
        notes=tuple(notes),
    )
    return replace(first, source=source, stem=stem, numbers=numbers)
