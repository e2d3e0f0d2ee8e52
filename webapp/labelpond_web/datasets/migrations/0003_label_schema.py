"""Gives each version of a scan dataset a label schema, from its masks' values and named regions."""

import re
import zlib
from contextlib import suppress

import nibabel
import numpy as np
from django.conf import settings
from django.db import migrations, models
from nibabel.filebasedimages import ImageFileError

COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#a6761d")
BRATS = [
    {"value": 1, "name": "necrosis", "colour": "#d55e00", "meaning": "necrosis"},
    {"value": 2, "name": "oedema", "colour": "#009e73", "meaning": "oedema"},
    {"value": 4, "name": "enhancing tumour", "colour": "#f0e442", "meaning": "enhancing"},
]
USUAL_NAMES = {
    "necrosis": r".*(necro|non.?enhanc).*|ncr|net|ncr.net|netc",
    "oedema": r".*o?edema.*|ed|snfh",
    "enhancing": r".*enhanc.*|et",
    "csf": r"csf|cerebro.?spinal.fluid",
    "grey matter": r"gr[ae]y(.?matter)?|gm",
    "white matter": r"white(.?matter)?|wm",
}
TUMOUR, TISSUE = {"necrosis", "oedema", "enhancing"}, {"csf", "grey matter", "white matter"}


def add_schemas(apps, schema_editor):
    versions, references = (apps.get_model("datasets", each) for each in ("Version", "Reference"))
    for dataset in apps.get_model("datasets", "Dataset").objects.filter(kind="scans"):
        values = {value for _, labels in dataset.regions for value in labels}
        imported = {""}
        for held, mask in dataset.cases.values_list("label_values", "imported_mask"):
            values.update(held)
            imported.add(mask)
        masks = references.objects.filter(version__dataset=dataset).values_list("mask", flat=True)
        for key in set(masks) - imported:
            values.update(values_in(key))
        schema = schema_of(sorted(values - {0}), dataset.regions)
        versions.objects.filter(dataset=dataset).update(label_schema=schema)


def values_in(key):
    with suppress(OSError, EOFError, zlib.error, ImageFileError):  # `audit` reports damage
        mask = np.asarray(nibabel.load(settings.HOME / "content" / key[:2] / key).dataobj)
        return np.unique(mask[mask > 0]).astype(int).tolist()
    return []


def schema_of(values, named):
    if not values:
        return {}
    names = {labels[0]: name for name, labels in named if len(labels) == 1}
    labels = [
        {"value": v, "name": f"label {v}", "colour": COLOURS[(v - 1) % len(COLOURS)], "meaning": ""}
        for v in values
    ]
    regions = [("all labels", None), *((label["name"], [label["value"]]) for label in labels)]
    meanings = [meaning_of(names.get(value, "")) for value in values]
    if len(values) == 3 and set(meanings) in (TUMOUR, TISSUE):
        labels = [label | {"meaning": one} for label, one in zip(labels, meanings, strict=True)]
    elif len(values) == 1:
        labels = [labels[0] | {"name": "whole tumour", "colour": COLOURS[0], "meaning": "outline"}]
        regions = [("whole tumour", None)]
    elif 4 in values and set(values) <= {1, 2, 4}:
        labels = BRATS
        regions = [("whole tumour", None), ("tumour core", [1, 4]), ("enhancing tumour", [4])]
    renamed = [label | {"name": names.get(label["value"], label["name"])} for label in labels]
    if len({label["name"].casefold() for label in renamed}) == len(labels):
        labels = renamed
    regions = list(named) or regions
    every = {label["value"] for label in labels}
    whole = "whole tumour" if labels[0]["meaning"] else "all labels"
    has_whole = any(name.casefold() == whole or every <= set(own or every) for name, own in regions)
    if not has_whole and set(meanings) != TISSUE:
        regions.append((whole, None))
    return {"labels": labels, "regions": [{"name": name, "labels": own} for name, own in regions]}


def meaning_of(name):
    fits = (each for each, usual in USUAL_NAMES.items() if re.fullmatch(usual, name.casefold()))
    return next(fits, "")


class Migration(migrations.Migration):
    dependencies = [("datasets", "0002_report_order")]

    operations = [
        migrations.AddField("version", "label_schema", models.JSONField(default=dict)),
        migrations.RunPython(add_schemas, migrations.RunPython.noop),
        migrations.RemoveField("dataset", "regions"),
    ]
