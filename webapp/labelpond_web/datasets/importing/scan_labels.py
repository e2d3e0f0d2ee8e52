"""Relating the masks that an import brings to the labels that the dataset already has."""

from collections.abc import Mapping

from labelpond.errors import InputError, Problem
from labelpond.segmentation.known_schemas import likeliest_schema
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond_web.datasets.models import Case, Import
from labelpond_web.datasets.schemas import OfferedMask, schema_after_import
from labelpond_web.datasets.truth import CaseTruth

DIVIDED = "Its new mask is an outline, and was divided into labels like the one that it replaces."
CONVERTED = "Its new mask's values were changed to the dataset's."


def admit_masks(
    imported: Import, before: CaseTruth, masks: dict[int, str | None], new: Mapping[int, Case]
) -> tuple[LabelSchema, list[Problem]]:
    """Put the new masks among `masks`, in the dataset's values. Return its schema, and findings.

    `new` gives each case that gets a mask the arrival that brought it.
    """
    schema, problems = before.schema or UNSTATED, []
    values = {value for case in new.values() for value in case.label_values}
    keeps_any = any(mask for pk, mask in masks.items() if pk not in new)
    if schema.is_outline and len(values) > 1 and not keeps_any:
        schema = UNSTATED
    names = dict(imported.scan_summary.label_names)
    is_stated = bool(names or imported.choices.mask_labels)
    stated = schema_after_import(UNSTATED, values, names, imported.choices) if is_stated else None
    kept_values = set()
    for pk, case in new.items():
        own = stated or likeliest_schema(case.label_values, schema)
        if not (_has_meanings(schema) and _has_meanings(own) and case.label_values):
            masks[pk] = case.imported_mask
            kept_values.update(case.label_values)
            continue
        try:
            masks[pk] = OfferedMask(case.imported_mask, own).conformed(schema, masks[pk] or "")
        except InputError as error:
            problems.append(Problem(case.name, f"Its new mask is not used. {error}"))
            continue
        if masks[pk] != case.imported_mask:
            problems.append(Problem(case.name, DIVIDED if own.is_outline else CONVERTED))
    return schema_after_import(schema, kept_values, names, imported.choices), problems


def _has_meanings(schema: LabelSchema) -> bool:
    return any(label.meaning for label in schema.labels)
