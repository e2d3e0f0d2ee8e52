"""A case as the trees see it: around the brain, at 2 mm, in robust deviations from the median."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.brain import fill_holes, foreground
from labelpond.segmentation.filters import sharpened
from labelpond.segmentation.grids import (
    average_onto,
    bounding_box,
    coarser_grid,
    crop,
    with_spacing,
)
from labelpond.segmentation.methods.tumour.evidence import DEVIATIONS_PER_MAD
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume

WORKING_MM = 2.0
MARGIN_MM = 8.0  # beside a skull the brain's outline is rough, so look this far beyond it
EXTREME = 12.0  # deviations


@dataclass(frozen=True)
class Intensity:
    scan: Volume
    median: float
    spread: float

    def scored(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.median) / self.spread).clip(-EXTREME, EXTREME)


@dataclass(frozen=True)
class WorkingCase:
    case: PreparedCase  # with the main scan first
    box: tuple[slice, ...]  # the part of the main scan that is looked at
    searched: Volume  # that part's voxels, true where a label is possible
    grid: Volume
    depth: np.ndarray  # mm inside the brain, on `grid`; negative outside
    scores: np.ndarray  # contrasts by `grid`, the main one first; 0 where nothing is searched
    cover: np.ndarray  # the share of each voxel of `grid` that is searched
    intensities: list[Intensity]

    def fingerprint(self) -> bytes:
        """Recognises the main scan under another name."""
        return hashlib.sha256(self.intensities[0].scan.data[::3, ::3].tobytes()).digest()[:8]

    def on_grid(self, voxels: np.ndarray) -> np.ndarray:
        """Voxels of `searched` as coordinates on `grid`."""
        return apply_affine(np.linalg.solve(self.grid.affine, self.searched.affine), voxels)

    def sharp_scores(self, points: np.ndarray) -> np.ndarray:
        """Points by contrasts, each read from its own scan at that scan's resolution."""
        columns = []
        for each in self.intensities:
            voxels = apply_affine(np.linalg.solve(each.scan.affine, self.grid.affine), points)
            values = ndimage.map_coordinates(each.scan.data, voxels.T, order=1, mode="nearest")
            columns.append(each.scored(values))
        return np.column_stack(columns)


def view_of(case: PreparedCase) -> WorkingCase:
    """The first scan is the main one."""
    scans = {contrast: with_spacing(scan) for contrast, scan in case.scans.items()}
    contrast, main = next(iter(scans.items()))
    inside = case.brain_on(contrast)
    margin_mm = MARGIN_MM if contrast in case.with_skull else 0
    box = bounding_box(inside, np.ceil((margin_mm + WORKING_MM) / main.spacing_mm).astype(int))
    searched = crop(replace(main, data=inside), box)
    grid = coarser_grid(searched, WORKING_MM)
    cover = average_onto(searched, grid)
    brain = cover > 0.99
    depth = depth_mm(fill_holes(cover > 0.5), grid.spacing_mm)
    if margin_mm:
        cover = (depth > -margin_mm).astype(np.float32)
        searched = replace(searched, data=average_onto(Volume(cover, grid.affine), searched) > 0.5)
    measured = [_measure(name, scan, main, grid, brain) for name, scan in scans.items()]
    scores = np.array([each * (cover > 0.5) for _, each in measured])
    return WorkingCase(
        case, box, searched, grid, depth, scores, cover, [each for each, _ in measured]
    )


def depth_mm(mask: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    inward = ndimage.distance_transform_edt(mask, spacing_mm)
    return (inward - ndimage.distance_transform_edt(~mask, spacing_mm)).astype(np.float32)


def _measure(
    name: str, scan: Volume, main: Volume, grid: Volume, brain: np.ndarray
) -> tuple[Intensity, np.ndarray]:
    """Background is left out of every mean, so that its value cannot matter."""
    shown = foreground(scan.data)
    share = average_onto(replace(scan, data=shown), grid)
    data = average_onto(replace(scan, data=scan.data * shown), grid) / share.clip(1e-6)
    values = data[brain & (share > 0.99)]
    if values.size == 0 or np.ptp(values) <= 1e-5 * np.abs(values).max():
        raise InputError(f"The {name} scan shows nothing but one intensity where the brain is.")
    median = float(np.median(values))
    spread = float(DEVIATIONS_PER_MAD * np.median(np.abs(values - median)) or values.std())
    filled = replace(scan, data=np.where(shown, scan.data, np.float32(median)))
    intensity = Intensity(sharpened(filled, shown, main), median, spread)
    return intensity, intensity.scored(data) * (share > 0.01)
