"""The photo browser, which shows every filtered view of a dataset's photos."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset, Kind
from labelpond_web.datasets.photos import SPLITS, Tile, photos_in_order
from labelpond_web.datasets.views.browse import cases
from labelpond_web.explore import indexes
from labelpond_web.explore.filters import DUPLICATES, OUTCOMES, SOURCES, PhotoFilters
from labelpond_web.explore.matching import Matches, find_matches, labels_shown
from labelpond_web.explore.metadata_indexes import metadata_table
from labelpond_web.explore.mistakes import tagging_runs
from labelpond_web.explore.readiness import NotIndexed, NotReady
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.explore.views.chips import chips
from labelpond_web.explore.views.map_panel import map_panel
from labelpond_web.projects.access import Request, reach

PHOTOS_PER_PAGE = 60
SPLIT_BADGES = {
    Split.UNLABELLED: [("unlabelled", "warning")],
    Split.TRAIN: [],
    Split.TEST: [("test", "accent")],
}
ANSWERS = {"concept": "Yes", "no": "No", "unknown": "Unknown"}
# The form has no field for these, so it carries them unseen.
CARRIED = {"version", *ANSWERS, "like", "area", "cluster", "only", "without"}


def browse(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    if dataset.current is None:
        return redirect(dataset)
    if dataset.kind == Kind.SCANS:
        return cases(request, dataset)
    filters, colouring = PhotoFilters.from_query(request.GET), request.GET.get("map", "")
    if (answer := request.GET.get("answer", "")) in ANSWERS:  # the form was sent: tidy its URL
        if added := request.GET.get("add", "").strip():
            filters = filters.changed(**{answer: [*getattr(filters, answer), added]})
        return redirect(filters.url(dataset.pk, map=colouring))
    context = _controls(dataset, filters, colouring)
    try:
        context |= _page_of(request, find_matches(dataset, filters), filters)
        if colouring:
            context["map"] = map_panel(dataset, filters, colouring)
    except NotReady as waiting:
        context["waiting"] = waiting
    except NotIndexed as lack:
        context["offers"] = indexes.offers(lack.descriptors)
    except InputError as error:
        context["error"] = str(error)
    return TemplateResponse(request, "explore/browser.html", context)


def metadata_fields(request: Request, dataset_id: int) -> HttpResponse:
    """These come apart from the page, which then need not wait for the metadata to be read."""
    dataset, _ = photo_dataset(request, dataset_id)
    table, filters = metadata_table(dataset), PhotoFilters.from_query(request.GET)
    fields = [("folder", "folder", filters.folder, table.folders.commonest)]
    fields += [
        (f"meta.{name}", name, filters.metadata.get(name, ""), column.commonest)
        for name, column in table.columns.items()
    ]
    return TemplateResponse(request, "explore/metadata_fields.html", {"fields": fields})


def _controls(dataset: Dataset, filters: PhotoFilters, colouring: str) -> dict[str, Any]:
    version = dataset.current
    if filters.version:
        version = get_object_or_404(dataset.versions, number=filters.version)
    return {
        "dataset": dataset,
        "version": version,
        "can_change": dataset.can_edit and not filters.version,
        "filters": filters,
        "carried": [pair for pair in filters.parameters() if pair[0] in CARRIED],
        "chips": [
            (text, rest.url(dataset.pk, map=colouring)) for text, rest in chips(dataset, filters)
        ],
        "metadata": list(filters.metadata.items()),
        "colouring": colouring,
        "map_switch": filters.url(dataset.pk, map="" if colouring else "cluster"),
        "concepts": sorted(labels_shown(dataset, filters).labels.concepts, key=str.casefold),
        "runs": tagging_runs(dataset),
        "answers": ANSWERS,
        "menus": [
            ("split", "Split", filters.split, {name: name.capitalize() for name in SPLITS}),
            ("source", "Answers from", filters.source, SOURCES),
            ("duplicates", "Duplicates", filters.duplicates, DUPLICATES),
        ],
        "outcomes": OUTCOMES,
    }


def _page_of(request: Request, matches: Matches, filters: PhotoFilters) -> dict[str, Any]:
    page = Paginator(range(len(matches)), PHOTOS_PER_PAGE).get_page(request.GET.get("page"))
    rows, labels = matches.first(page.end_index())[list(page)], matches.known.labels
    marked, shows_path = {*filters.concept, filters.tag}, filters.name or filters.duplicates
    tiles = [
        Tile(
            photo,
            reverse("explore-photo", args=[photo.pk]),
            " · ".join(filter(None, [matches.caption(row), photo.path if shows_path else ""])),
            SPLIT_BADGES[labels.split[row]]
            + [(tag, "good" if tag in marked else "") for tag in labels.tags_of(row)],
        )
        for photo, row in zip(photos_in_order(matches.known.photo_ids[rows]), rows, strict=True)
    ]
    return {"page": page, "tiles": tiles}
