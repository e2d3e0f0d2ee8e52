"""Each lesion's volume, place and diameters, as a radiologist reports them."""

import math

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from labelpond.segmentation.grids import bounding_box, crop, points_of
from labelpond.segmentation.lesions.parts import REACH, numbered_lesions
from labelpond.segmentation.outcome import Lesion
from labelpond.segmentation.volume import Volume

MOST_LISTED = 200  # for each region of a case; a mask with more is noise
BOTH_SIDES = 0.2  # the share beyond the midline from which a lesion is on both sides
SIDES = ("left", "both sides", "right")
THIRDS = ("posterior", "central", "anterior"), ("lower", "middle", "upper")


def lesion_map(mask: Volume) -> Volume:
    """Number a boolean mask's listed lesions from 1, the largest first, on a grid around them."""
    if not mask.data.any():
        return Volume(np.zeros((1, 1, 1), np.int32), mask.affine)
    near = crop(mask, bounding_box(mask.data, np.ceil(REACH / mask.spacing_mm).astype(int)))
    numbers = numbered_lesions(near.data, mask.spacing_mm)
    return Volume(numbers * (numbers <= MOST_LISTED), near.affine)


def measure_lesions(mask: Volume, brain: Volume) -> list[Lesion]:
    """Measure the lesions of a boolean mask, the largest first. `brain` gives them their places."""
    numbers = lesion_map(mask)
    coarse = Volume(brain.data[::2, ::2, ::2], brain.affine @ np.diag([2, 2, 2, 1]))
    brain_mm = points_of(coarse if coarse.data.any() else mask)
    lesions = []
    for number, box in enumerate(ndimage.find_objects(numbers.data), start=1):
        around = crop(numbers, box)
        lesion = Volume(around.data == number, around.affine)
        points_mm = points_of(lesion)
        longest_mm, perpendicular_mm = diameters_mm(lesion)
        lesions.append(
            Lesion(
                volume_ml=len(points_mm) * mask.voxel_ml,
                centre_mm=tuple(points_mm.mean(axis=0).round(1)),
                place=_place(points_mm, brain_mm),
                longest_mm=round(longest_mm, 1),
                perpendicular_mm=round(perpendicular_mm, 1),
            )
        )
    return lesions


def diameters_mm(lesion: Volume) -> tuple[float, float]:
    """Return the longest diameter in an axial slice, and the longest at right angles to it.

    The slice is the one where their product is greatest, as in the RANO criteria. Both are measured
    between the outermost pixels' centres, plus one pixel.
    """
    axis = int(np.abs(lesion.affine[2, :3] / lesion.spacing_mm).argmax())
    pixel_mm = np.delete(lesion.spacing_mm, axis)
    sections = (section for section in np.moveaxis(lesion.data, axis, 0) if section.any())
    return max((_diameters_in(section, pixel_mm) for section in sections), key=math.prod)


def _diameters_in(section: np.ndarray, pixel_mm: np.ndarray) -> tuple[float, float]:
    rim = np.argwhere(section & ~ndimage.binary_erosion(section)) * pixel_mm
    specks = (rim[:, None] + 1e-3 * np.eye(3, 2)).reshape(-1, 2)  # a hull needs some area
    hull = specks[ConvexHull(specks).vertices]
    chords = (hull[:, None] - hull).reshape(-1, 2)
    x, y = chords[np.linalg.norm(chords, axis=1).argmax()]
    directions = np.array([[x, y], [-y, x]]) / np.hypot(x, y)
    along, across = directions @ rim.T
    step_along, step_across = np.linalg.norm(directions * pixel_mm, axis=1)
    strips = np.rint((along - along.min()) / step_along).astype(int)
    lowest, highest = np.full((2, strips.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(lowest, strips, across)
    np.maximum.at(highest, strips, across)
    return float(np.ptp(along) + step_along), float((highest - lowest).max() + step_across)


def _place(lesion_mm: np.ndarray, brain_mm: np.ndarray) -> str:
    """Name the side, and the thirds of the brain's length and height, of the lesion's centre."""
    middle = brain_mm.mean(axis=0)
    # A turned head's midline runs along its longest axis, not along the scanner's.
    _, axes = np.linalg.eigh(np.cov(brain_mm[:, :2].T, bias=True))
    rightward = axes[:, np.abs(axes[0]).argmax()]
    on_right = np.mean((lesion_mm[:, :2] - middle[:2]) @ rightward * np.sign(rightward[0]) > 0)
    side = SIDES[np.digitize(on_right, [BOTH_SIDES, 1 - BOTH_SIDES])]
    borders = np.linspace(brain_mm.min(axis=0), brain_mm.max(axis=0), 4)[1:3]
    _, length, height = (lesion_mm.mean(axis=0) > borders).sum(axis=0)
    return f"{side}, {THIRDS[0][length]}, {THIRDS[1][height]}"
