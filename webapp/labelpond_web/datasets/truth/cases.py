"""All that is known about a dataset's cases. A patch has the same form, with only what changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labelpond.segmentation.schema import LabelSchema


@dataclass(frozen=True)
class CaseTruth:
    # By a case's id: its mask's key, or "" if it has none. In a patch, None removes the case.
    masks: Mapping[int, str | None] = field(default_factory=dict)
    schema: LabelSchema | None = None  # a patch with None keeps the schema

    @property
    def size(self) -> int:
        return len(self.masks) + (self.schema is not None)

    def updated(self, patch: "CaseTruth") -> "CaseTruth":
        masks = {**self.masks, **patch.masks}
        held = {case: mask for case, mask in masks.items() if mask is not None}
        return CaseTruth(held, patch.schema or self.schema)

    def differing_from(self, truth: "CaseTruth") -> "CaseTruth":
        """Leave out of this patch what is so already."""
        masks = {case: mask for case, mask in self.masks.items() if mask != truth.masks.get(case)}
        return CaseTruth(masks, None if self.schema == truth.schema else self.schema)

    def counts(self) -> dict[str, int]:
        return {"cases": len(self.masks), "with a mask": sum(map(bool, self.masks.values()))}
