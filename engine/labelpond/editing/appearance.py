"""What the click tools know of a case. It is computed once, so that each click is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from labelpond.arrays import load_arrays, save_arrays
from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.brain import foreground
from labelpond.segmentation.grids import average_onto, bounding_box, crop, with_spacing
from labelpond.segmentation.methods.tumour.method import Tumour
from labelpond.segmentation.preparation import PreparedCase

Box = tuple[slice, ...]
QUARTILES_PER_DEVIATION = 1.35  # the interquartile range of a standard normal distribution
MOST_DEVIATIONS = 50


@dataclass(frozen=True)
class Appearance:
    """The arrays cover `box`, the part of the mask's grid in which the scan shows anything."""

    box: Box
    spacing_mm: np.ndarray
    contrasts: tuple[str, ...]
    intensities: np.ndarray  # (x, y, z, contrasts) float16, in deviations from the brain's median
    scanned: np.ndarray  # bool: false in the blank around a stripped brain
    proposal: np.ndarray | None = None  # bool: what `tumour` finds, for a click on an empty mask

    @classmethod
    def of(cls, case: PreparedCase, contrast: str) -> Self:
        """Gather all the case's contrasts on the grid of this one."""
        main = case.scans[contrast]
        scanned = foreground(main.data)
        if not scanned.any():
            raise InputError("The scan is blank: it has one intensity only.")
        box = bounding_box(scanned, 2)
        grid, brain = crop(main, box), case.brain_on(contrast)[box]
        brain = brain if brain.any() else scanned[box]
        intensities = np.empty((*grid.data.shape, len(case.scans)), np.float16)
        for channel, scan in enumerate(case.scans.values()):
            data = average_onto(scan, grid)
            low, median, high = np.percentile(data[brain][::7], [25, 50, 75])
            deviation = (high - low) / QUARTILES_PER_DEVIATION or data.std() or 1
            scaled = (data - np.float32(median)) / np.float32(deviation)
            intensities[..., channel] = scaled.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        spacing_mm = with_spacing(main).spacing_mm
        return cls(box, spacing_mm, tuple(case.scans), intensities, scanned[box].copy())

    def with_proposal(self, case: PreparedCase, contrast: str) -> Self:
        """Add the tumour that is found unaided, where the case's contrasts can show one."""
        method = Tumour()
        try:
            labels = method.segment(case, 0, unreported).labels
        except InputError:
            return self
        found = replace(case.scans[method.main_contrast(case.scans)], data=labels)
        proposal = average_onto(found, crop(case.scans[contrast], self.box)) > 0.5
        return replace(self, proposal=proposal)

    def within(self, points: Sequence[Sequence[int]] | np.ndarray) -> np.ndarray:
        """Turn (n, 3) voxels of the whole grid into voxels of `box`, and drop those outside it."""
        inside = np.asarray(points) - [side.start for side in self.box]
        return inside[((inside >= 0) & (inside < self.scanned.shape)).all(axis=1)]

    def save(self, path: Path) -> None:
        arrays = {"intensities": self.intensities, "scanned": self.scanned}
        if self.proposal is not None:
            arrays["proposal"] = self.proposal
        header = {
            "box": [(int(side.start), int(side.stop)) for side in self.box],
            "spacing_mm": self.spacing_mm.tolist(),
            "contrasts": self.contrasts,
        }
        save_arrays(path, arrays, header)

    @classmethod
    def load(cls, path: Path) -> Self:
        """The arrays are mapped, so a click reads only the part that it needs."""
        arrays, header = load_arrays(path)
        box = tuple(slice(*side) for side in header["box"])
        return cls(box, np.array(header["spacing_mm"]), tuple(header["contrasts"]), **arrays)
