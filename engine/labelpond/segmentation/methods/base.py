"""What every segmentation method provides."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from pydantic import Field

from labelpond.parameters import Component
from labelpond.progress import Progress
from labelpond.segmentation.known_schemas import OUTLINE
from labelpond.segmentation.outcome import FitReport, Flag
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.surfaces import SURFACE_TOLERANCE_MM


@dataclass(frozen=True)
class Segmentation:
    labels: np.ndarray  # whole numbers, on the main scan's grid; 0 is background
    fit: FitReport | None = None
    notes: tuple[str, ...] = ()
    probability: np.ndarray | None = None  # of not being background: floats, on the same grid
    confidence: float | None = None  # the Dice to expect, from 0 to 1
    flags: tuple[Flag, ...] = ()  # the method's own; the pipeline adds preparation's


class Segmenter(Protocol):
    """A method that needs no training, or a fitted model."""

    @property
    def label_schema(self) -> LabelSchema: ...

    @property
    def surface_tolerance_mm(self) -> float: ...

    @property
    def needs_preparation(self) -> bool: ...

    def main_contrast(self, contrasts: Collection[str]) -> str: ...

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation: ...


class Method(Component):
    label_schema: ClassVar[LabelSchema] = OUTLINE  # what the values of its masks mean
    preferred_contrasts: ClassVar[tuple[str, ...]] = ("flair", "t2", "t1ce", "t1")
    needs_preparation: ClassVar[bool] = True
    learns: ClassVar[bool] = False  # whether it must be fitted to masks, which gives a model

    surface_tolerance_mm: float = Field(
        SURFACE_TOLERANCE_MM, ge=0, le=20, description="For scoring: surface Dice's tolerance."
    )

    def main_contrast(self, contrasts: Collection[str]) -> str:
        """Name the scan on whose grid the mask lies."""
        known = (name for name in self.preferred_contrasts if name in contrasts)
        return next(known, min(contrasts, default=""))

    @abstractmethod
    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        """Segment one case.

        Equal scans and seeds give equal masks. Raises `InputError` for unusable scans.
        """
