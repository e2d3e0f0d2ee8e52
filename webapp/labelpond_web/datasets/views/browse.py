"""Looking through the photos or cases of a dataset's version."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond_web.datasets.models import Dataset, Kind, Photo, Reference, Version
from labelpond_web.datasets.photos import SPLITS, Tile, matching_rows, photos_in_order
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.ui.tables import Column, LazyRows, Row, Table

SPLIT_BADGES = {
    Split.UNLABELLED: [("unlabelled", "warning")],
    Split.TRAIN: [],
    Split.TEST: [("test", "accent")],
}
BROWSER_FORMATS = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/bmp")
CASE_TITLES = ("Case", "Contrasts", "Mask", "Voxels", "Spacing (mm)", "Notes")


def browse(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    if dataset.current is None:
        return redirect(dataset)
    number = request.GET.get("version", "")
    version = (
        get_object_or_404(dataset.versions, number=number[:9])
        if number.isdecimal()
        else dataset.current
    )
    page = _photos if dataset.kind == Kind.PHOTOS else _cases
    return page(request, dataset, version)


def _photos(request: Request, dataset: Dataset, version: Version) -> HttpResponse:
    known = version.photo_labels if "version" in request.GET else dataset.photo_labels
    ids, labels = known.photo_ids, known.labels
    rows = matching_rows(dataset, known, request.GET)
    page = Paginator(rows, 60).get_page(request.GET.get("page"))
    tiles = [
        Tile(
            photo,
            reverse("explore-photo", args=[photo.pk]),
            photo.path if request.GET.get("name") else "",
            SPLIT_BADGES[labels.split[row]] + [(tag, "") for tag in labels.tags_of(row)],
        )
        for photo, row in zip(photos_in_order(ids[list(page)]), page, strict=True)
    ]
    context = {
        "dataset": dataset,
        "version": version,
        "page": page,
        "tiles": tiles,
        "concepts": sorted(labels.concepts, key=str.casefold),
        "splits": SPLITS,
    }
    return TemplateResponse(request, "datasets/photos.html", context)


def _cases(request: Request, dataset: Dataset, version: Version) -> HttpResponse:
    references = version.references.select_related("case").prefetch_related("case__scans")
    rows = LazyRows(references.count(), lambda part: map(_case_row, references[part]))
    columns = [Column(title, title) for title in CASE_TITLES]
    context = {
        "dataset": dataset,
        "version": version,
        "table": Table(request, "cases", columns, rows, page_size=50),
        # Also those that only earlier versions hold.
        "patients": sorted(dict(dataset.cases.values_list("name", "pk")).items()),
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
