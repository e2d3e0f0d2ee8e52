"""What counts as one lesion, by the rule of the BraTS 2023 glioma challenge."""

import numpy as np
from scipy import ndimage

LEAST_MM3 = 50  # a lesion is larger than this
REACH = 3  # parts are one lesion if they touch after this many dilations; BraTS's voxels are 1 mm
TOUCHING = np.ones((3, 3, 3), bool)


def surroundings(mask: np.ndarray, reach: np.ndarray | int = REACH) -> tuple[np.ndarray, int]:
    """Number each lesion from 1, together with the voxels within `reach` of it, and count them.

    `reach` is in voxels, for all axes or for each. Specks are numbered too.
    """
    grown = mask
    for done in range(np.max(reach)):
        box = tuple(slice(0, 3) if done < n else slice(1, 2) for n in np.broadcast_to(reach, 3))
        grown = ndimage.binary_dilation(grown, ndimage.generate_binary_structure(3, 2)[box])
    return ndimage.label(grown, TOUCHING)


def numbered_lesions(mask: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """Number a mask's lesions from 1, the largest first. Specks get 0, like the background.

    The reach is taken in mm, so that thick slices do not join lesions that lie far apart.
    """
    numbers, count = surroundings(mask, np.rint(REACH / spacing_mm).astype(int))
    voxels = np.bincount(numbers[mask], minlength=count + 1)
    largest_first = np.argsort(-voxels, kind="stable")
    kept = largest_first[voxels[largest_first] * spacing_mm.prod() > LEAST_MM3]
    ranks = np.zeros(count + 1, np.int32)
    ranks[kept] = np.arange(1, len(kept) + 1)
    return ranks[numbers] * mask
