"""Making a label schema from the names that a user or a file gives to values and regions."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from labelpond.segmentation.known_schemas import (
    BRATS,
    TISSUE,
    WHOLE_TUMOUR,
    numbered,
    numbered_label,
    schema_of_values,
)
from labelpond.segmentation.relation import NOT_TUMOUR
from labelpond.segmentation.schema import LabelSchema, Meaning, Region

USUAL_NAMES: dict[Meaning, str] = {
    "necrosis": r".*(necro|non.?enhanc).*|ncr|net|ncr.net|netc",
    "oedema": r".*o?edema.*|ed|snfh",
    "enhancing": r".*enhanc.*|et",
    "csf": r"csf|cerebro.?spinal.fluid",
    "grey matter": r"gr[ae]y(.?matter)?|gm",
    "white matter": r"white(.?matter)?|wm",
}


def named_schema(values: Collection[int], names: Mapping[int, str]) -> LabelSchema:
    """Return the schema of masks that hold these values, of which some or all have names.

    Names that are those of a tumour's parts, or of the tissues, bring that schema's regions.
    """
    values = {*values, *names} - {0}
    schema = _recognised(values, names) or schema_of_values(values)
    used = [name.casefold() for name in names.values()]
    given = {value: name for value, name in names.items() if used.count(name.casefold()) == 1}
    labels = tuple(replace(one, name=given.get(one.value, one.name)) for one in schema.labels)
    if schema == numbered(values):
        singles = (Region(label.name, (label.value,)) for label in labels)
        return LabelSchema(labels=labels, regions=(schema.regions[0], *singles))
    if schema.is_outline:
        return LabelSchema(labels=labels, regions=(Region(labels[0].name),))
    return LabelSchema(labels=labels, regions=schema.regions)


def with_values(schema: LabelSchema, values: Iterable[int]) -> LabelSchema:
    """Return the schema with a numbered label for each of these values that it lacks."""
    added = map(numbered_label, sorted(set(values) - schema.values - {0}))
    return LabelSchema(labels=(*schema.labels, *added), regions=schema.regions)


def with_whole_region(schema: LabelSchema) -> LabelSchema:
    """Return the schema with a region of all its labels, on which outlines can be compared."""
    meanings = {label.meaning for label in schema.labels}
    has_whole = any(schema.values_of(region) >= schema.values for region in schema.regions)
    whole = WHOLE_TUMOUR if any(meanings) else Region("all labels")
    is_taken = any(region.name.casefold() == whole.name for region in schema.regions)
    if has_whole or is_taken or not schema.labels or (meanings & NOT_TUMOUR and schema.regions):
        return schema
    return schema.with_regions([*schema.regions, whole])


def _recognised(values: set[int], names: Mapping[int, str]) -> LabelSchema | None:
    by_meaning = {meaning_of(names.get(value, "")): value for value in values}
    for known in (BRATS, TISSUE):
        if len(values) == len(by_meaning) and by_meaning.keys() == {
            label.meaning for label in known.labels
        }:
            new = {label.value: by_meaning[label.meaning] for label in known.labels}
            labels = [replace(label, value=new[label.value]) for label in known.labels]
            regions = [
                replace(each, labels=each.labels and tuple(sorted(new[v] for v in each.labels)))
                for each in known.regions
            ]
            labels.sort(key=lambda label: label.value)
            return LabelSchema(labels=tuple(labels), regions=tuple(regions))
    return None


def meaning_of(name: str) -> Meaning:
    fits = (each for each, usual in USUAL_NAMES.items() if re.fullmatch(usual, name.casefold()))
    return next(fits, "")
