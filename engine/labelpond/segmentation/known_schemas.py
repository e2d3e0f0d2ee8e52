"""The built-in label schemas, and which of them a set of mask values can be."""

from collections.abc import Collection
from dataclasses import replace

from labelpond.segmentation.schema import UNSTATED, Label, LabelSchema, Region

# Okabe and Ito's colours come first, since colour-blind people can tell them apart.
COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#a6761d")
WHOLE_TUMOUR = Region("whole tumour")


def _brats(enhancing: int) -> LabelSchema:
    labels = (
        Label(1, "necrosis", "#d55e00", "necrosis"),
        Label(2, "oedema", "#009e73", "oedema"),
        Label(enhancing, "enhancing tumour", "#f0e442", "enhancing"),
    )
    parts = (Region("tumour core", (1, enhancing)), Region("enhancing tumour", (enhancing,)))
    return LabelSchema(labels=labels, regions=(WHOLE_TUMOUR, *parts))


OUTLINE = LabelSchema(
    labels=(Label(1, "whole tumour", "#e69f00", "outline"),), regions=(WHOLE_TUMOUR,)
)
BRATS = _brats(enhancing=4)
BRATS_2023 = _brats(enhancing=3)
TISSUE = LabelSchema(
    labels=(
        Label(1, "CSF", "#56b4e9", "csf"),
        Label(2, "grey matter", "#cc79a7", "grey matter"),
        Label(3, "white matter", "#f0e442", "white matter"),
    ),
    regions=(Region("grey matter", (2,)), Region("white matter", (3,)), Region("CSF", (1,))),
)
BUILT_IN = {"outline": OUTLINE, "brats": BRATS, "brats2023": BRATS_2023, "tissue": TISSUE}


def outline_with(value: int) -> LabelSchema:
    return LabelSchema(labels=(replace(OUTLINE.labels[0], value=value),), regions=OUTLINE.regions)


def numbered_label(value: int) -> Label:
    return Label(value, f"label {value}", COLOURS[(value - 1) % len(COLOURS)])


def numbered(values: Collection[int]) -> LabelSchema:
    """Return the schema of masks whose values have no known meaning."""
    labels = tuple(map(numbered_label, sorted(values)))
    singles = (Region(label.name, (label.value,)) for label in labels)
    return LabelSchema(labels=labels, regions=(Region("all labels"), *singles))


def schema_of_values(values: Collection[int]) -> LabelSchema:
    """Infer a schema from the values of a set of masks alone, without the background's 0.

    Only BraTS uses 1, 2 and 4. The values 1, 2 and 3 fit several schemas, so they stay numbered.
    """
    if len(values) <= 1:
        return outline_with(*values) if values else UNSTATED
    return BRATS if 4 in values and set(values) <= BRATS.values else numbered(values)


def likeliest_schema(values: Collection[int], compared_with: LabelSchema) -> LabelSchema:
    """Guess the schema of a reference mask that states none, given what it is compared with.

    No tumour is all necrosis, so beside a tumour's parts a mask of ones is an outline.
    """
    meanings = {label.meaning for label in compared_with.labels}
    if meanings & {"outline", "necrosis"} and set(values) == {1}:
        return OUTLINE
    candidates = [BRATS, BRATS_2023] if compared_with.is_outline else [compared_with, BRATS]
    if "necrosis" in meanings:
        candidates.append(BRATS_2023)
    for schema in candidates:
        if set(values) <= schema.values:
            return schema
    if meanings & {"outline", "necrosis"} and len(values) == 1:
        return outline_with(*values)
    return numbered(values if compared_with.is_outline else {*values, *compared_with.values})
