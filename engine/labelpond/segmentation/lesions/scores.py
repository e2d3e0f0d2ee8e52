"""The lesion-wise metrics of the BraTS 2023 glioma challenge (Saluja et al.)."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import bounding_box
from labelpond.segmentation.lesions.elements import Elements
from labelpond.segmentation.lesions.parts import LEAST_MM3, REACH, TOUCHING, surroundings

PENALTY_MM = 374.0  # for a missed or false lesion: the diagonal of BraTS's grid


def lesion_scores(
    mask: np.ndarray, reference: np.ndarray, spacing_mm: np.ndarray
) -> dict[str, float | None]:
    """Score two boolean volumes on one grid, lesion by lesion.

    Each lesion of the reference is compared with the parts of the mask that come within `REACH`
    voxels of it. A part that comes near none is false, however small, and scores as a miss does.
    Specks of the reference are not scored. With nothing to score, Dice is 1 and HD95 is 0.
    """
    either = mask | reference
    box = bounding_box(either, REACH) if either.any() else (slice(0, 1),) * 3
    mask, reference = np.ascontiguousarray(mask[box]), np.ascontiguousarray(reference[box])
    near, _ = surroundings(reference)
    parts, part_count = ndimage.label(mask, TOUCHING)
    lesion_voxels, part_voxels = np.bincount(near[reference]), np.bincount(parts[mask])
    shared_voxels = np.bincount(near[mask & reference], minlength=len(lesion_voxels))
    meeting = mask & (near > 0)
    pairs = np.unique(near[meeting].astype(np.int64) * (part_count + 1) + parts[meeting])
    met_lesions, met_parts = np.divmod(pairs, part_count + 1)
    ours, theirs = Elements.of(parts, spacing_mm), Elements.of(near * reference, spacing_mm)

    lesions = np.flatnonzero(lesion_voxels * spacing_mm.prod() > LEAST_MM3)
    dice, hd95 = [], []
    for lesion in np.intersect1d(lesions, met_lesions):
        own = met_parts[met_lesions == lesion]
        dice.append(2 * shared_voxels[lesion] / (lesion_voxels[lesion] + part_voxels[own].sum()))
        found, true = ours.only(own), theirs.only(lesion)
        hd95.append(max(found.distance_95_mm(true), true.distance_95_mm(found)))
    missed, false = len(lesions) - len(dice), part_count - len(np.unique(met_parts))
    scored = len(lesions) + false
    return {
        "lesion_dice": float(sum(dice) / scored) if scored else 1.0,
        "lesion_hd95": (sum(hd95) + PENALTY_MM * (missed + false)) / scored if scored else 0.0,
        "lesions_found": len(dice),
        "lesions_missed": missed,
        "lesions_false": false,
    }
