"""Looking through a dataset's photos or cases."""

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.annotation.labels import Split
from labelpond_web.datasets.models import Dataset, Kind, Photo, Version
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.ui.tables import Column, Row, Table

SPLITS = {split.name.lower(): split for split in Split}
BROWSER_FORMATS = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/bmp")


def browse(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    if dataset.current is None:
        return redirect(dataset)
    page = _photos if dataset.kind == Kind.PHOTOS else _cases
    return page(request, dataset, dataset.current)


def _photos(request: Request, dataset: Dataset, version: Version) -> HttpResponse:
    labels = version.photo_labels.labels
    shown = np.ones(len(labels.split), bool)
    if (concept := request.GET.get("concept")) in labels.concepts:
        shown &= labels.tags[:, labels.concepts.index(concept)]
    if (split := request.GET.get("split")) in SPLITS:
        shown &= labels.split == SPLITS[split]
    page = Paginator(np.flatnonzero(shown), 60).get_page(request.GET.get("page"))
    photos = photos_in_order(version.photo_labels.photo_ids[list(page)])
    tiles = [
        Tile(photo, photo.get_absolute_url(), badges=[(tag, "") for tag in labels.tags_of(row)])
        for photo, row in zip(photos, page, strict=True)
    ]
    context = {
        "dataset": dataset,
        "page": page,
        "tiles": tiles,
        "concepts": sorted(labels.concepts, key=str.casefold),
        "splits": SPLITS,
    }
    return TemplateResponse(request, "datasets/photos.html", context)


def _cases(request: Request, dataset: Dataset, version: Version) -> HttpResponse:
    titles = ("Case", "Contrasts", "Mask", "Voxels", "Spacing (mm)", "Notes")
    rows = []
    for reference in version.references.select_related("case").prefetch_related("case__scans"):
        case = reference.case
        values = (
            case.name,
            ", ".join(scan.contrast for scan in case.scans.all()),
            "yes" if reference.mask else "no",
            " × ".join(map(str, case.shape)),
            " × ".join(f"{side:.3g}" for side in case.spacing or ()) or "unknown",
            " ".join(case.notes),
        )
        rows.append(Row(dict(zip(titles, values, strict=True))))
    table = Table(request, "cases", [Column(title, title) for title in titles], rows)
    return TemplateResponse(request, "datasets/cases.html", {"dataset": dataset, "table": table})


def photo(request: Request, photo_id: int) -> HttpResponseBase:
    photo = reach(request.user, Photo, pk=photo_id)
    if photo.media_type in BROWSER_FORMATS:
        return store.serve(photo.content, photo.media_type)
    return store.serve(photo.thumbnail, "image/jpeg")


def thumbnail(request: Request, photo_id: int) -> HttpResponseBase:
    return store.serve(reach(request.user, Photo, pk=photo_id).thumbnail, "image/jpeg")
