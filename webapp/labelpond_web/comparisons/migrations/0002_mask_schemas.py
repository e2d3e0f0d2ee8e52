"""Records what each segmentation run's mask values mean, and which regions it scored."""

import json

from django.db import migrations

TISSUE = {
    "labels": [
        {"value": 1, "name": "CSF", "colour": "#56b4e9", "meaning": "csf"},
        {"value": 2, "name": "grey matter", "colour": "#cc79a7", "meaning": "grey matter"},
        {"value": 3, "name": "white matter", "colour": "#f0e442", "meaning": "white matter"},
    ],
    "regions": [
        {"name": "grey matter", "labels": [2]},
        {"name": "white matter", "labels": [3]},
        {"name": "CSF", "labels": [1]},
    ],
}


def record_schemas(apps, schema_editor):
    runs, imports = apps.get_model("runs", "Run"), apps.get_model("comparisons", "MaskImport")
    for run in runs.objects.filter(dataset__kind="scans").select_related("version"):
        maker = run
        while maker.source:
            maker = maker.source
        if imported := imports.objects.filter(run=maker).first():
            schema = outside(sorted({new for _, new in imported.mapping if new}), maker.version)
        elif maker.preset == "trained":
            schema = maker.version.label_schema
        else:
            schema = TISSUE if maker.preset == "tissue" else outline(1)
        outcomes = run.cases.order_by("reference_id").values_list("outcome_json", flat=True)
        regions = dict.fromkeys(name for each in outcomes for name in json.loads(each)["metrics"])
        runs.objects.filter(pk=run.pk).update(mask_schema=schema, regions=list(regions))


def outline(value):
    label = {"value": value, "name": "whole tumour", "colour": "#e69f00", "meaning": "outline"}
    return {"labels": [label], "regions": [{"name": "whole tumour", "labels": None}]}


def outside(values, version):
    if len(values) <= 1:
        return outline(max(values, default=1))
    labels = {v: {"value": v, "name": f"label {v}", "colour": "#56b4e9"} for v in values}
    labels |= {label["value"]: label for label in version.label_schema.get("labels", [])}
    regions = version.label_schema.get("regions") or [{"name": "all labels", "labels": None}]
    return {"labels": list(labels.values()), "regions": regions}


class Migration(migrations.Migration):
    dependencies = [
        ("comparisons", "0001_initial"),
        ("datasets", "0003_label_schema"),
        ("results", "0001_initial"),
        ("runs", "0002_mask_schema"),
    ]

    operations = [migrations.RunPython(record_schemas, migrations.RunPython.noop)]
