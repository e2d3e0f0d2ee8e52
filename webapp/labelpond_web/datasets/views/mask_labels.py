"""The page on which a scan dataset's labels and regions are named."""

import re
from typing import Any, get_args

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import BUILT_IN, numbered_label
from labelpond.segmentation.label_names import with_whole_region
from labelpond.segmentation.schema import LabelSchema, Meaning
from labelpond_web.datasets import masks
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.datasets.schemas import TITLES, built_in_fitting
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role

LABEL_FIELDS, REGION_FIELDS = ("value", "name", "colour", "meaning"), ("name", "values")
Rows = list[dict[str, Any]]


def page(request: Request, dataset_id: int) -> HttpResponse:
    role = Role.EDITOR if request.method == "POST" else Role.VIEWER
    dataset = reach(request.user, Dataset.objects.imported(), role, pk=dataset_id, kind=Kind.SCANS)
    schema = dataset.versions.latest("number").schema
    fitting = built_in_fitting(schema.values)
    labels, regions = _rows_of(schema)
    if request.method == "POST":
        try:
            if (name := request.POST.get("built-in")) in fitting:
                changed = BUILT_IN[name]
            else:
                labels = _posted(request.POST, "label", LABEL_FIELDS)
                regions = _posted(request.POST, "region", REGION_FIELDS)
                changed = _schema_of(labels, regions)
            masks.change_schema(dataset, request.user, changed)
        except InputError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, "Saved. Runs that have finished keep their own regions.")
            return redirect(request.path)
    is_open = not any(label.meaning for label in schema.labels)
    context = {
        "dataset": dataset,
        "labels": labels,
        "regions": regions,
        "stated": len(schema.labels),
        "meanings": get_args(Meaning),
        "built_in": {name: TITLES[name] for name in fitting if is_open},
    }
    return TemplateResponse(request, "datasets/mask_labels.html", context)


def _rows_of(schema: LabelSchema) -> tuple[Rows, Rows]:
    """Return the form's rows of labels and of regions, each ending in a spare one."""
    spare = vars(numbered_label(max(schema.values, default=0) + 1)) | {"name": ""}
    regions = [
        {"name": region.name, "values": ", ".join(map(str, region.labels or ()))}
        for region in schema.regions
    ]
    return [*map(vars, schema.labels), spare], [*regions, {"name": "", "values": ""}]


def _posted(posted: QueryDict, prefix: str, fields: tuple[str, ...]) -> Rows:
    columns = [posted.getlist(f"{prefix}-{field}") for field in fields]
    return [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=False)]


def _schema_of(labels: Rows, regions: Rows) -> LabelSchema:
    named = [
        {"name": row["name"], "labels": _values(row) or None}
        for row in regions
        if row["name"].strip()
    ]
    kept = [row for row in labels if row["name"].strip()]
    schema: LabelSchema = validated(LabelSchema, {"labels": kept, "regions": named})
    for region in schema.regions:
        if unknown := schema.values_of(region) - schema.values:
            raise InputError(f"“{region.name}” holds {min(unknown)}, which is no label's value.")
    return with_whole_region(schema)


def _values(region: dict[str, str]) -> list[int]:
    if not re.fullmatch(r"\s*([0-9]{1,5}(?![0-9])[\s,;+]*+)*", region["values"]):
        raise InputError(f"Give the values of “{region['name']}” as whole numbers, such as 1, 4.")
    return sorted(set(map(int, re.findall("[0-9]+", region["values"]))))
