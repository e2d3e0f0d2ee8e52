"""Records what the values of each mask edit mean."""

import zlib
from contextlib import suppress

import nibabel
import numpy as np
from django.conf import settings
from django.db import migrations, models
from nibabel.filebasedimages import ImageFileError

OUTLINE = {
    "labels": [{"value": 1, "name": "whole tumour", "colour": "#e69f00", "meaning": "outline"}],
    "regions": [{"name": "whole tumour", "labels": None}],
}


def record_schemas(apps, schema_editor):
    """A painted value that the mended mask did not have was one of the dataset's, or a new one."""
    edits, versions = apps.get_model("viewer", "MaskEdit"), apps.get_model("datasets", "Version")
    for edit in edits.objects.all():
        known = edit.reference.version.label_schema
        own = (edit.result and edit.result.run.mask_schema) or known or OUTLINE
        painted = set(values_in(edit.mask)) - values_of(own)
        if painted - values_of(known):
            known = with_labels(known or own, painted, [])
            versions.objects.filter(dataset=edit.reference.version.dataset_id).update(
                label_schema=known
            )
        schema = with_labels(own, painted, known.get("labels", []))
        edits.objects.filter(pk=edit.pk).update(label_schema=schema)
    boxes = apps.get_model("viewer", "BoxSegmentation").objects.all()
    apps.get_model("jobs", "Job").objects.filter(
        pk__in=list(boxes.values_list("job", flat=True))
    ).delete()


def values_of(schema):
    return {label["value"] for label in schema.get("labels", [])}


def with_labels(schema, values, known):
    names = {label["name"].casefold() for label in schema["labels"]}
    meanings = {label.get("meaning") for label in schema["labels"]} - {"", None}
    usable = {
        label["value"]: label
        for label in known
        if label["name"].casefold() not in names and label.get("meaning") not in meanings
    }
    added = [
        usable.get(value, {"value": value, "name": f"label {value}", "colour": "#56b4e9"})
        for value in sorted(values - values_of(schema))
    ]
    return schema | {"labels": schema["labels"] + added}


def values_in(key):
    with suppress(OSError, EOFError, zlib.error, ImageFileError):  # `audit` reports damage
        mask = np.asarray(nibabel.load(settings.HOME / "content" / key[:2] / key).dataobj)
        return np.unique(mask[mask > 0]).astype(int).tolist()
    return []


class Migration(migrations.Migration):
    dependencies = [
        ("comparisons", "0003_bin"),
        ("datasets", "0004_bin"),
        ("jobs", "0002_released_files"),
        ("viewer", "0001_initial"),
    ]
    run_before = [("datasets", "0005_change_sets")]

    operations = [
        migrations.AddField("maskedit", "label_schema", models.JSONField(default=dict)),
        migrations.AddField("maskedit", "scores_json", models.TextField(default="")),
        migrations.RunPython(record_schemas, migrations.RunPython.noop),
    ]
