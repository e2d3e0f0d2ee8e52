"""Masks made elsewhere: laying them over a case, and translating their labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import CaseFiles, VolumeSource, load_case
from labelpond.segmentation.volume import Volume

# A label of the mask, the reference's label at the same voxels (None without one), and how many.
Overlap = tuple[int, int | None, int]


def read_mask(source: VolumeSource, files: CaseFiles) -> tuple[Volume, list[Overlap]]:
    """Read a mask onto the main scan's grid, and count how its labels lie on the reference's."""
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
    """Return the one-to-one pairing of labels that overlaps most. The rest keep their own value."""
    overlaps = list(overlaps)
    own = sorted({label for label, _, _ in overlaps})
    true = sorted({label for _, label, _ in overlaps if label})
    shared = np.zeros((len(own), len(true)))
    for label, reference, voxels in overlaps:
        if reference:
            shared[own.index(label), true.index(reference)] += voxels
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return {label: label for label in own} | {own[a]: true[b] for a, b in pairs if shared[a, b]}
