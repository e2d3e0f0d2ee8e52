"""The `glioma` method: `tumour`'s outline, divided into BraTS's three labels."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between
from labelpond.segmentation.grids import bounding_box, crop
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.base import Segmentation
from labelpond.segmentation.methods.glioma.parts import SHELL_MM, divide
from labelpond.segmentation.methods.tumour.method import Tumour
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema

NECROSIS, OEDEMA, ENHANCING = 1, 2, 4
NEEDS_T1CE = (
    "Only a T1ce scan shows a tumour's parts, and this case has none. "
    "Add one, or use the preset `tumour` for the outline alone."
)


class Glioma(Tumour):
    kind: ClassVar[str] = "glioma"
    label_schema: ClassVar[LabelSchema] = BRATS

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        if "t1ce" not in case.scans:
            raise InputError(NEEDS_T1CE)
        found = super().segment(case, seed, between(progress, 0, 0.8))
        if not found.labels.any():
            return found
        scans = {name: self.spaced(scan) for name, scan in case.scans.items()}
        contrast = self.main_contrast(scans)
        whole = replace(scans[contrast], data=found.labels > 0)
        box = bounding_box(whole.data, np.ceil(SHELL_MM[1] / whole.spacing_mm).astype(int))
        parts = divide(crop(whole, box), case.brain_on(contrast)[box], scans, self, seed)
        labels = OEDEMA * found.labels
        labels[box][parts.core] = NECROSIS
        labels[box][parts.enhancing] = ENHANCING
        return replace(found, labels=labels)
