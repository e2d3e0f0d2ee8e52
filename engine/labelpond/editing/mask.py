"""A mask that is being edited, with the voxels that tools must leave alone."""

from dataclasses import dataclass, replace

import numpy as np

from labelpond.editing.appearance import Box
from labelpond.segmentation.schema import LabelSchema, Region

Values = frozenset[int]


def having(labels: np.ndarray, values: Values) -> np.ndarray:
    return Region("", tuple(values)).of(labels)


@dataclass(frozen=True)
class EditedMask:
    """The tools change `labels` in place."""

    labels: np.ndarray
    schema: LabelSchema
    locked: Values = frozenset()  # the voxels of these labels never change
    painted: np.ndarray | None = None  # bool: voxels set by hand, which prompts do not change

    def __getitem__(self, box: Box) -> "EditedMask":
        """A view of a part of the mask."""
        painted = None if self.painted is None else self.painted[box]
        return replace(self, labels=self.labels[box], painted=painted)

    @property
    def is_nested(self) -> bool:
        return any(label.meaning == "oedema" for label in self.schema.labels)

    @property
    def is_tumour(self) -> bool:
        return self.is_nested or any(label.meaning == "outline" for label in self.schema.labels)

    def open_among(self, values: Values) -> np.ndarray:
        """The voxels with these values that a prompt may change."""
        found = having(self.labels, values - self.locked)
        return found if self.painted is None else found & ~self.painted

    def assign(self, voxels: np.ndarray, label: int) -> None:
        self.labels[voxels & ~having(self.labels, self.locked)] = label

    def regions_with(self, values: Values) -> list[Values]:
        """The schema's regions that hold all these values, as their values, the smallest first.

        Only a tumour's parts nest. Other labels are each a region alone, and all together.
        """
        if self.is_nested:
            regions = {self.schema.values_of(region) for region in self.schema.regions}
        else:
            regions = {frozenset([value]) for value in self.schema.values}
        regions |= {self.schema.values}
        holding = (region for region in regions if values <= region)
        return sorted(holding, key=lambda region: (len(region), sorted(region)))

    def outermost(self, region: Values) -> Values:
        """The region's labels that no smaller region holds: of a whole tumour, the oedema."""
        outlines = {label.value for label in self.schema.labels if label.meaning == "outline"}
        inner = [each for each in self.regions_with(frozenset()) if each < region]
        return region & outlines or region.difference(*inner) or region
