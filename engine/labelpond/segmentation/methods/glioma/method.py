"""The `glioma` method: `tumour`'s outline, divided into BraTS's three labels."""

from dataclasses import replace
from typing import ClassVar

from labelpond.errors import InputError
from labelpond.progress import Progress, between
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.base import Segmentation
from labelpond.segmentation.methods.glioma.parts import divide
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
        parts = divide(whole, case.brain_on(contrast), scans, self, seed)
        if parts.shown[parts.tumour.data].mean() < 0.5:
            raise InputError("The t1ce scan is blank where the tumour is, or does not cover it.")
        labels = OEDEMA * found.labels
        labels[parts.box][parts.core] = NECROSIS
        labels[parts.box][parts.enhancing] = ENHANCING
        return replace(found, labels=labels)
