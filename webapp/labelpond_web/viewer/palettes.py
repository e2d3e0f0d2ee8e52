"""The values in which the browser sees a mask: the dataset's latest ones, where they fit."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import OUTLINE
from labelpond.segmentation.reading.values import values_in
from labelpond.segmentation.relation import Relation, relabel
from labelpond.segmentation.schema import LabelSchema
from labelpond_web.datasets.models import Reference
from labelpond_web.results.models import CaseResult

OUTERMOST = ("outline", "oedema")  # the editor begins with the label that moves a tumour's border


@dataclass(frozen=True)
class Palette:
    """For a run's mask or a reference, and for the edits that begin from it."""

    own: LabelSchema  # that of the stored mask
    shown: LabelSchema
    places: dict[int, int]  # from the stored values to the shown ones

    @classmethod
    def of(cls, reference: Reference, result: CaseResult | None) -> Self:
        current = reference.version.dataset.versions.latest("number").schema
        own = result.run.scoring.masks if result else reference.version.schema
        own = next(schema for schema in (own, current, OUTLINE) if schema.labels)
        return cls(own, *Relation(own, current).joined())

    def show(self, labels: np.ndarray, schema: LabelSchema | None = None) -> np.ndarray:
        """Return a stored mask in the shown values. An edit brings a `schema` of its own."""
        places = self.places
        if schema and schema.labels != self.own.labels:
            counterparts = Relation(schema, self.shown).counterparts.items()
            places = {own: min(values) for own, values in counterparts if values}
        return labels if all(old == new for old, new in places.items()) else relabel(labels, places)

    def store(self, labels: np.ndarray) -> tuple[np.ndarray, LabelSchema]:
        """Return an edited mask and its schema, in the stored mask's values if those suffice."""
        values, back = set(values_in(labels)), {new: old for old, new in self.places.items()}
        if not values <= self.shown.values:
            raise InputError("The dataset's labels have changed. Reload; your work is kept.")
        if values <= back.keys():
            return relabel(labels, back), self.own
        used = [
            each for each in self.shown.labels if each.value in values or each.meaning != "outline"
        ]
        schema = LabelSchema(labels=tuple(used), regions=self.shown.regions)
        return labels.astype(np.min_scalar_type(max(values))), schema

    def as_json(self) -> dict[str, Any]:
        """Describe the palette to the browser.

        A region that joins several labels can be shown alone, as can each label.
        """
        schema = self.shown
        regions = [(each.name, schema.values_of(each)) for each in schema.regions]
        return {
            "labels": [vars(label) for label in schema.labels],
            "first": min(schema.labels, key=lambda label: label.meaning not in OUTERMOST).value,
            "isDivisible": not schema.is_outline
            and any(label.meaning == "outline" for label in schema.labels),
            "regions": [
                {"name": name, "values": sorted(values)}
                for name, values in regions
                if len(values) > 1 and values < schema.values
            ],
        }
