"""Masks made elsewhere: finding each case's, and translating their labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from scipy.optimize import linear_sum_assignment

from labelpond.annotation.reading.sheet import folded
from labelpond.errors import InputError, Problem
from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import CaseFiles, Source, load_case, survey_scans
from labelpond.segmentation.reading.names import MASK, UNNAMED, parse_name
from labelpond.segmentation.reading.source import DICOM, SUFFIX
from labelpond.segmentation.volume import Volume

# A label of the mask, the reference's label at the same voxels (None without one), and how many.
Overlap = tuple[int, int | None, int]
Words = tuple[str, ...]


def find_masks(root: Path, cases: Collection[str]) -> tuple[dict[str, Source], list[Problem]]:
    """The mask of each case that has one, going by the name of its file or its folder."""
    survey = survey_scans(root, confined=True)
    every = [*(each for case in survey.cases for each in case.sources.values()), *survey.unused]
    by_words: dict[Words, list[str]] = defaultdict(list)
    for case in cases:
        by_words[_words(case)].append(case)
    found: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    listed = {each.label for each in every}
    problems = [problem for problem in survey.problems if problem.path not in listed]
    for source in (each for each in every if each.format != DICOM):
        path = PurePosixPath(source.path.relative_to(root))
        if len(named := _cases_named(path, by_words)) == 1:
            found[named[0]][parse_name(path, source).role].append(source)
        else:
            reason = f"It could be {' or '.join(named)}." if named else "Its name matches no case."
            problems.append(Problem(source.label, reason))
    masks = {case: mask for case, roles in found.items() if (mask := _mask(case, roles, problems))}
    if not masks:
        detail = f" {problems[0].path}: {problems[0].reason}" if problems else ""
        raise InputError(f"No mask was found for any case, such as {min(cases)}.{detail}")
    return masks, problems


def _words(name: str) -> Words:
    return tuple(re.findall(r"[^\W_]+", folded(name)))


def _cases_named(path: PurePosixPath, cases: Mapping[Words, list[str]]) -> list[str]:
    """`pred_a_1` belongs to the case `a_1`, but not to `a`: a number next to a name changes it."""
    words = _words(SUFFIX.sub("", path.name))
    for length in range(len(words), 0, -1):
        named = [
            case
            for at in range(len(words) - length + 1)
            if not any(map(str.isdigit, words[:at][-1:] + words[at + length :][:1]))
            for case in cases.get(words[at : at + length], [])
        ]
        if named:
            return named
    folders = (_words(folder) for folder in reversed(path.parent.parts))
    return next((cases[folder] for folder in folders if folder in cases), [])


def _mask(case: str, roles: Mapping[str, list[Source]], problems: list[Problem]) -> Source | None:
    """Files that are named as masks go before unnamed ones. Those named as scans are not masks."""
    first, *others = roles.get(MASK) or roles.get(UNNAMED) or [None]
    if first and others and others[0]:
        reason = f"{others[0].label} is also a mask of {case}, so neither is used. Keep one."
        problems.append(Problem(first.label, reason))
        return None
    return first


def read_mask(source: Source, files: CaseFiles) -> tuple[Volume, list[Overlap]]:
    """On the grid of the case's main scan, with how its labels lie on the reference's."""
    contrast, main = next(iter(files.sources.items()))
    case = load_case(replace(files, scans={contrast: main}, mask=source))
    assert case.mask is not None
    mask = resample(case.mask, case.scans[contrast], labels=True)
    inside = mask.data > 0
    if files.mask is None:
        labels, voxels = np.unique(mask.data[inside], return_counts=True)
        return mask, [(int(label), None, int(n)) for label, n in zip(labels, voxels, strict=True)]
    reference = load_case(replace(files, scans={contrast: main})).mask
    assert reference is not None
    truth = resample(reference, mask, labels=True).data[inside]
    pairs, voxels = np.unique(mask.data[inside].astype(np.int64) << 16 | truth, return_counts=True)
    return mask, [
        (int(p >> 16), int(p & 0xFFFF), int(n)) for p, n in zip(pairs, voxels, strict=True)
    ]


def suggest_mapping(overlaps: Iterable[Overlap]) -> dict[int, int]:
    """The one-to-one pairing of labels that overlaps most. The rest keep their own value."""
    overlaps = list(overlaps)
    own = sorted({label for label, _, _ in overlaps})
    true = sorted({label for _, label, _ in overlaps if label})
    shared = np.zeros((len(own), len(true)))
    for label, reference, voxels in overlaps:
        if reference:
            shared[own.index(label), true.index(reference)] += voxels
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return {label: label for label in own} | {own[a]: true[b] for a, b in pairs if shared[a, b]}


def relabel(mask: Volume, mapping: Sequence[tuple[int, int]]) -> Volume:
    """Labels that `mapping` lacks become background."""
    largest = max((new for _, new in mapping), default=0)
    labels = np.zeros_like(mask.data, np.min_scalar_type(largest))
    for old, new in mapping:
        labels[mask.data == old] = new
    return replace(mask, data=labels)
