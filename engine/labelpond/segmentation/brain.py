"""Telling the brain from the background."""

import numpy as np
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.grids import average_onto, coarser_grid, within
from labelpond.segmentation.volume import Volume

# A stripped brain fills about half of its own bounding box, or 0.8 of a single slice's.
FULLEST_STRIPPED = 0.85
LARGEST_BRAIN_ML = 2300
MOST_DARK_STRIPPED = 0.25  # the share that is nearly black; more than this is air and bone
WORKING_MM = 2
BONE_BELOW = 0.65  # of the brain's brightness: bone, fluid and most muscle are darker
BRIDGE_MM = 7  # the scalp, and its bridges to the brain, are less than twice this thick
CLEFT_MM = 10  # fissures and ventricles are less than twice this wide


def foreground(scan: np.ndarray) -> np.ndarray:
    """Mark the voxels that differ from the background, which in a stripped scan are the brain.

    The background is the commonest value among the volume's corners. Where the corners all
    differ, as in a cropped region or noisy air, it is the darkest value.
    """
    corners = scan[np.ix_(*(sorted({0, size - 1}) for size in scan.shape))]
    values, counts = np.unique(corners, return_counts=True)
    return scan != (values[counts.argmax()] if 2 * counts.max() >= corners.size else scan.min())


def has_skull(scan: Volume) -> bool:
    """Tell whether the scan shows more than a brain: noisy air, or the bulk of a whole head."""
    inside = foreground(scan.data)
    count = np.count_nonzero(inside)
    if count > FULLEST_STRIPPED * inside.size:
        return True
    if count * scan.spacing_mm.prod() > 1000 * LARGEST_BRAIN_ML:
        return True
    values = scan.data[::3, ::3][inside[::3, ::3]]
    if not values.size:
        return False
    darkest, bright = np.percentile(values, [1, 90])
    return bool(np.mean(values < darkest + (bright - darkest) / 8) > MOST_DARK_STRIPPED)


def find_brain(scan: Volume) -> np.ndarray:
    """Mark the brain's voxels, with or without a skull. A blank scan raises `InputError`."""
    inside = foreground(scan.data)
    if not inside.any():
        raise InputError("The scan is blank: it has one intensity only.")
    return rough_brain(scan) if has_skull(scan) else inside


def rough_brain(scan: Volume) -> np.ndarray:
    """Mark the largest thick body of tissue in a head, which the skull cuts off from the scalp."""
    grid = coarser_grid(scan, WORKING_MM)
    data, spacing_mm = average_onto(scan, grid), grid.spacing_mm
    data -= np.percentile(data, 2)
    tissue = data > BONE_BELOW * _brain_brightness(data, spacing_mm)
    core = _largest(~within(~tissue, BRIDGE_MM, spacing_mm))
    body = within(core, BRIDGE_MM + WORKING_MM, spacing_mm) & tissue
    closed = ~within(~within(body, CLEFT_MM, spacing_mm), CLEFT_MM, spacing_mm)
    return average_onto(Volume(fill_holes(closed), grid.affine), scan) > 0.5


def fill_holes(mask: np.ndarray) -> np.ndarray:
    """Return the mask with all that it encloses. A single slice encloses in its plane."""
    unmasked, inner = framed(~mask)
    parts, _ = ndimage.label(unmasked)
    return (parts != parts[0, 0, 0])[inner]


def framed(mask: np.ndarray) -> tuple[np.ndarray, tuple[slice, ...]]:
    """Pad a mask with true voxels, and return it with the slices that hold the original.

    An axis of one or two slices is not padded.
    """
    frame = [(int(size > 2),) * 2 for size in mask.shape]
    inner = tuple(slice(1, -1) if size > 2 else slice(None) for size in mask.shape)
    return np.pad(mask, frame, constant_values=True), inner


def _brain_brightness(data: np.ndarray, spacing_mm: np.ndarray) -> float:
    """Return the median of the head's most solid part."""
    head = data > data.mean()
    solidity = ndimage.uniform_filter(head.astype(np.float32), np.ceil(40 / spacing_mm))
    return float(np.median(data[head & (solidity >= np.median(solidity[head]))]))


def _largest(mask: np.ndarray) -> np.ndarray:
    bodies, count = ndimage.label(mask)
    if not count:
        raise InputError("No brain was found in the scan.")
    return bodies == np.bincount(bodies[mask]).argmax()
