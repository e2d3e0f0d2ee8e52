"""What the values of a dataset's masks mean, and bringing other masks into those values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from labelpond.segmentation.grids import resample, with_spacing
from labelpond.segmentation.known_schemas import BUILT_IN, numbered, outline_with
from labelpond.segmentation.label_names import named_schema, with_values, with_whole_region
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.relation import Relation
from labelpond.segmentation.schema import LabelSchema, Region
from labelpond_web.datasets.choices import Choices
from labelpond_web.jobs import store

TITLES = {
    "outline": "A whole tumour’s outline",
    "brats": "BraTS: 1 necrosis, 2 oedema, 4 enhancing",
    "brats2023": "BraTS 2023: 1 necrosis, 2 oedema, 3 enhancing",
    "tissue": "Tissue: 1 CSF, 2 grey matter, 3 white matter",
    "numbered": "Something else, to be named later",
}


def built_in_fitting(values: Collection[int]) -> list[str]:
    """Name the built-in schemas that masks with several values, or none yet, can have."""
    fitting = [name for name, schema in BUILT_IN.items() if set(values) <= schema.values]
    return [] if len(values) == 1 else fitting


def schema_after_import(
    before: LabelSchema, values: Collection[int], names: Mapping[int, str], choices: Choices
) -> LabelSchema:
    """`values` are those in the upload's masks, and `names` those that it gives them."""
    regions = [Region(name, tuple(labels)) for name, labels in choices.regions or ()]
    values = {*values, *(value for region in regions for value in region.labels or ())}
    if before.labels:
        schema = before
    elif choices.mask_labels:
        schema = _chosen_schema(choices.mask_labels, values)
    else:
        singles = {labels[0]: name for name, labels in choices.regions or () if len(labels) == 1}
        schema = named_schema(values, {**names, **singles})
    return with_whole_region(with_values(schema, values).with_regions(regions))


def _chosen_schema(name: str, values: Collection[int]) -> LabelSchema:
    if name == "outline" and len(values) == 1:
        return outline_with(*values)
    return BUILT_IN.get(name) or numbered(values)


@dataclass(frozen=True)
class OfferedMask:
    """A stored mask that is to become a reference: a run's, an edit or an imported one."""

    key: str
    schema: LabelSchema

    def fits(self, theirs: LabelSchema, reference: str) -> bool:
        """Tell whether `conformed` can succeed, judged without reading the mask."""
        counterparts = Relation(self.schema, theirs).counterparts.values()
        fitting = (len(values) == 1 or (values and reference) for values in counterparts)
        return not theirs.labels or all(fitting)

    def conformed(self, theirs: LabelSchema, reference: str) -> str:
        """Return the key of this mask in a dataset's values. Raises `InputError` if it has none.

        `reference` is the key of the case's mask so far, if it has one.
        """
        relation = Relation(self.schema, theirs)
        if all(values == {own} for own, values in relation.counterparts.items()):
            return self.key
        mask, known = read_volume(store.path_of(self.key)), None
        if reference:
            known = resample(read_volume(store.path_of(reference)), mask, labels=True).data
        spacing_mm = with_spacing(mask).spacing_mm
        converted = replace(mask, data=relation.convert(mask.data, known, spacing_mm))
        if known is not None and np.array_equal(converted.data, known):
            return reference
        return store.put_written(partial(write_volume, converted), ".nii.gz")
