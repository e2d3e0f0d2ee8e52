"""What every segmentation method provides."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from labelpond.parameters import Component
from labelpond.progress import Progress
from labelpond.segmentation.outcome import FitReport
from labelpond.segmentation.volume import Volume


@dataclass(frozen=True)
class Region:
    """A part that is scored on its own."""

    name: str
    labels: tuple[int, ...] | None = None  # None for every label but the background

    def of(self, mask: np.ndarray) -> np.ndarray:
        return mask != 0 if self.labels is None else np.isin(mask, self.labels)


@dataclass(frozen=True)
class Segmentation:
    labels: np.ndarray  # uint8, on the main scan's grid; 0 is background
    fit: FitReport | None = None
    notes: tuple[str, ...] = ()


class Method(Component):
    regions: ClassVar[tuple[Region, ...]] = (Region("whole tumour"),)
    preferred_contrasts: ClassVar[tuple[str, ...]] = ("flair", "t2", "t1ce", "t1")

    def main_contrast(self, contrasts: Collection[str]) -> str:
        """The scan on whose grid the mask lies."""
        known = (name for name in self.preferred_contrasts if name in contrasts)
        return next(known, min(contrasts, default=""))

    @abstractmethod
    def segment(self, scans: Mapping[str, Volume], seed: int, progress: Progress) -> Segmentation:
        """Equal scans and seeds give equal masks. Raises `InputError` for unusable scans."""
