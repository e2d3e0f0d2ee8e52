"""What the methods that work inside the brain share: their settings and their first step."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box, crop, with_spacing
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume

SPACING_TAKEN = "The images have no spacing. It was taken as {:.2g} by {:.2g} by {:.2g} mm."


@dataclass(frozen=True)
class Brain:
    whole: Volume  # the scan, with a spacing
    box: tuple[slice, ...]  # around the brain
    inside: np.ndarray  # within the box
    notes: tuple[str, ...]

    @property
    def scan(self) -> Volume:
        return crop(self.whole, self.box)

    def uncropped(self, data: np.ndarray) -> np.ndarray:
        whole = np.zeros_like(self.whole.data, data.dtype)
        whole[self.box] = data
        return whole


class BrainMethod(Method, SflaEm):
    bias_degree: int = Field(
        2, ge=0, le=4, description="The degree of the bias field's polynomial. 0 corrects nothing."
    )
    smoothing: float = Field(
        2, ge=0, le=20, description="How strongly neighbours pull a voxel to their class (the MRF)."
    )
    pixel_mm: float | None = Field(
        None, ge=0.05, le=10, description="For plain images. By default they span 240 mm."
    )
    slice_mm: float | None = Field(
        None, ge=0.05, le=20, description="For plain images. By default the stack spans 160 mm."
    )

    def spaced(self, scan: Volume) -> Volume:
        return with_spacing(scan, self.pixel_mm, self.slice_mm)

    def brain_in(self, case: PreparedCase, contrast: str) -> Brain:
        scan, inside = case.scans[contrast], case.brain_on(contrast)
        if not inside.any():
            raise InputError(f"The {contrast} scan shows no brain.")
        whole = self.spaced(scan)
        box = bounding_box(inside)
        notes = []
        if not scan.has_spacing and not (self.pixel_mm and self.slice_mm):
            notes.append(SPACING_TAKEN.format(*whole.spacing_mm))
        return Brain(whole, box, inside[box], tuple(notes))
