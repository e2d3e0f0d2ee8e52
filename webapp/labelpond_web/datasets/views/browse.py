"""Listing the cases of a dataset's version, and sending its photos."""

from collections import Counter

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.segmentation.patients import patient_name, patient_of
from labelpond_web.datasets.models import Dataset, Photo, Reference
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.ui.tables import Column, LazyRows, Row, Table

BROWSER_FORMATS = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/bmp")
CASE_TITLES = ("Case", "Contrasts", "Mask", "Voxels", "Spacing (mm)", "Notes")


def cases(request: Request, dataset: Dataset) -> HttpResponse:
    number, versions = request.GET.get("version", ""), dataset.versions
    version = (
        get_object_or_404(versions, number=number[:9]) if number.isdecimal() else versions.all()[0]
    )
    references = version.references.select_related("case").prefetch_related("case__scans")
    rows = LazyRows(references.count(), lambda part: map(_case_row, references[part]))
    columns = [Column(title, title) for title in CASE_TITLES]
    # Also those that only earlier versions hold.
    ids = dict(dataset.cases.values_list("name", "pk"))
    patients = {patient_name(name): pk for name, pk in ids.items()}
    visit_counts = Counter(map(patient_of, ids))
    context = {
        "dataset": dataset,
        "version": version,
        "table": Table(request, "cases", columns, rows, page_size=50),
        "patients": sorted(patients.items()),
        "visits": [(name, ids[name]) for name in sorted(ids) if visit_counts[patient_of(name)] > 1],
    }
    return TemplateResponse(request, "datasets/cases.html", context)


def _case_row(reference: Reference) -> Row:
    case = reference.case
    faults = [f"{scan.contrast} {fault}." for scan in case.scans.all() if (fault := scan.fault())]
    values = (
        case.name,
        ", ".join(scan.contrast for scan in case.scans.all()),
        "yes" if reference.mask else "no",
        " × ".join(map(str, case.shape)),
        " × ".join(f"{side:.3g}" for side in case.spacing or ()) or "unknown",
        " ".join(faults or case.notes),
    )
    return Row(
        dict(zip(CASE_TITLES, values, strict=True)),
        reverse("view-case", args=[reference.pk]),
        styles={"Notes": "error"} if faults else {},
    )


def photo(request: Request, photo_id: int) -> HttpResponseBase:
    photo = reach(request.user, Photo, pk=photo_id)
    is_lost = photo.stored and not store.path_of(photo.stored).exists()
    if photo.media_type not in BROWSER_FORMATS or photo.fault() or is_lost:
        return store.serve(photo.thumbnail, "image/jpeg")
    if photo.location:
        return FileResponse(photo.file().path.open("rb"), content_type=photo.media_type)
    return store.serve(photo.content, photo.media_type)


def thumbnail(request: Request, photo_id: int) -> HttpResponseBase:
    return store.serve(reach(request.user, Photo, pk=photo_id).thumbnail, "image/jpeg")
