"""Distances between the borders of two masks. A border is a mask minus its 6-connected erosion."""

import numpy as np
from numba import njit
from numba.extending import register_jitable

from labelpond.segmentation.grids import TOLERANCE_MM, bounding_box

SURFACE_TOLERANCE_MM = 1.0


def surface_agreement(
    mask: np.ndarray,
    reference: np.ndarray,
    spacing_mm: np.ndarray,
    tolerance_mm: float = SURFACE_TOLERANCE_MM,
) -> dict[str, float | None]:
    """Return the surface metrics of two boolean volumes on one grid, with distances in mm."""
    if not (mask.any() and reference.any()):
        if mask.any() or reference.any():
            return no_agreement(mask.shape, spacing_mm)
        return {"hd95": 0.0, "surface_distance": 0.0, "surface_dice": 1.0}
    box, axes = bounding_box(mask | reference), np.flatnonzero(np.array(mask.shape) > 1)
    ours, theirs = _border(mask[box], axes), _border(reference[box], axes)
    both_ways = _distances(ours, theirs, spacing_mm), _distances(theirs, ours, spacing_mm)
    pooled = np.concatenate(both_ways)
    return {
        "hd95": max(float(np.percentile(distances, 95)) for distances in both_ways),
        "surface_distance": float(pooled.mean()),
        "surface_dice": float(np.mean(pooled <= tolerance_mm + TOLERANCE_MM)),
    }


def no_agreement(shape: tuple[int, ...], spacing_mm: np.ndarray) -> dict[str, float | None]:
    """Return the surface metrics for when one mask is empty.

    With a border missing, distances are the image's diagonal: worse than any real mask's.
    """
    diagonal = float(np.linalg.norm(np.multiply(shape, spacing_mm)[np.array(shape) > 1]))
    return {"hd95": diagonal, "surface_distance": diagonal, "surface_dice": 0.0}


def _border(mask: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return the mask less its erosion. A single image is eroded in its plane alone."""
    mask = np.ascontiguousarray(mask)
    inner = mask.copy()
    for axis in axes:
        kept, whole = np.moveaxis(inner, axis, 0), np.moveaxis(mask, axis, 0)
        kept[1:] &= whole[:-1]
        kept[:-1] &= whole[1:]
        kept[0] = kept[-1] = False
    return mask ^ inner if len(axes) else mask


def _distances(starts: np.ndarray, targets: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    """Return the exact distance in mm from each start to its nearest target.

    Rows are solved whole. The other two axes are searched outwards, only where a start needs them
    and only until no nearer target is possible, which is soon for masks that roughly agree.
    """
    along_rows, distances = np.empty(targets.shape, np.float32), np.empty(np.count_nonzero(starts))
    _square_along_rows(along_rows, targets, spacing_mm[2])
    _search(distances, starts, along_rows, np.empty(len(starts), np.float32), spacing_mm)
    return distances


@njit(cache=True, nogil=True)
def _search(
    distances: np.ndarray,
    starts: np.ndarray,
    along_rows: np.ndarray,
    planes: np.ndarray,
    spacing_mm: np.ndarray,
) -> None:
    """Fill `distances`. `planes` keeps the squared distance within each plane, once known."""
    count = 0
    for j in range(starts.shape[1]):
        for k in range(starts.shape[2]):
            for i in range(len(starts)):
                planes[i] = -1
            for i in range(len(starts)):
                if starts[i, j, k]:
                    distances[count] = _nearest(along_rows, planes, i, j, k, spacing_mm) ** 0.5
                    count += 1


@njit(cache=True, nogil=True)
def _square_along_rows(squares: np.ndarray, targets: np.ndarray, step_mm: float) -> None:
    length = targets.shape[2]
    for i in range(targets.shape[0]):
        for j in range(targets.shape[1]):
            before = after = np.inf
            for k in range(length):
                before = 0 if targets[i, j, k] else before + step_mm
                squares[i, j, k] = before**2
            for k in range(length - 1, -1, -1):
                after = 0 if targets[i, j, k] else after + step_mm
                squares[i, j, k] = min(squares[i, j, k], after**2)


@register_jitable
def _nearest(
    along_rows: np.ndarray, planes: np.ndarray, i: int, j: int, k: int, spacing_mm: np.ndarray
) -> float:
    best = np.inf
    for away in range(len(planes)):
        gap = (away * spacing_mm[0]) ** 2
        if gap >= best:
            break
        for plane in (i - away, i + away):
            if 0 <= plane < len(planes):
                if planes[plane] < 0:
                    planes[plane] = _nearest_in_plane(along_rows[plane, :, k], j, spacing_mm[1])
                best = min(best, gap + planes[plane])
    return best


@register_jitable
def _nearest_in_plane(rows: np.ndarray, j: int, step_mm: float) -> float:
    best = np.inf
    for away in range(max(j + 1, len(rows) - j)):
        gap = (away * step_mm) ** 2
        if gap >= best:
            break
        # Past an end, that end is read again at a greater gap, which is harmless.
        best = min(best, gap + min(rows[max(j - away, 0)], rows[min(j + away, len(rows) - 1)]))
    return best
