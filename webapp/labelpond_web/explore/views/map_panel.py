"""The map above the photo browser: its panel, and the points that a script draws in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.urls import reverse

from labelpond.annotation.layout import SIDE
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.explore import indexes, maps
from labelpond_web.explore.alignment import places_in, values_at
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.matching import column_named, find_matches, labels_shown
from labelpond_web.explore.mistakes import photo_counts, tagging_runs
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.projects.access import Request
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

COLOURINGS = {"cluster": "Cluster", "concept": "Concept", "error": "Error"}
MOST_DRAWN = 200_000  # a lasso takes the undrawn photos too
SERIES = 8  # the stylesheet's colours; 0 is grey
RIGHT, WRONG = 1, 2
POINT = np.dtype(
    [("photo", "<u8"), ("x", "<u2"), ("y", "<u2"), ("colour", "u1"), ("matches", "u1")]
)


@dataclass(frozen=True)
class LegendEntry:
    text: str
    colour: int
    url: str


def map_panel(dataset: Dataset, filters: PhotoFilters, colouring: str) -> dict[str, Any]:
    drawn = maps.ready_map(dataset)

    def url(**changes: object) -> str:
        return filters.changed(**changes).url(dataset.pk, map=colouring)

    legend = []
    if colouring == "concept":
        names = _coloured_concepts(labels_shown(dataset, filters), filters)
        legend = [LegendEntry(name, n + 1, url(concept=[name])) for n, name in enumerate(names)]
    elif colouring == "error" and (run := _coloured_run(dataset, filters)):
        mistakes = url(run=run.pk, outcome="mistakes")
        legend = [
            LegendEntry(
                f"Test photos that “{run}” got right", RIGHT, url(run=run.pk, outcome=None)
            ),
            LegendEntry("With a mistake", WRONG, mistakes),
        ]
    query = [*filters.parameters(), ("map", colouring)]
    return {
        "measure": indexes.TITLES[drawn.descriptor],
        "legend": legend,
        "colourings": [
            (title, filters.url(dataset.pk, map=key), key == colouring)
            for key, title in COLOURINGS.items()
        ],
        "script": {
            "id": drawn.pk,
            "side": SIDE,
            "points": reverse("map-points", args=[dataset.pk], query=query),
            "thumbnail": reverse("thumbnail", args=[0]),
            "photo": reverse("explore-photo", args=[0]),
            "clusters": [
                {"name": name, "x": x, "y": y, "url": url(cluster=f"{drawn.pk}_{n}", area=None)}
                for n, (name, x, y) in enumerate(drawn.clusters)
            ],
        },
    }


def map_points(request: Request, dataset_id: int) -> HttpResponse:
    """Send a `POINT` for each photo, or for an even sample of very many."""
    dataset, _ = photo_dataset(request, dataset_id)
    filters, colouring = PhotoFilters.from_query(request.GET), request.GET.get("map")
    stored = maps.MapPoints.load(maps.ready_map(dataset).content)
    matches = find_matches(dataset, filters)
    known, rows = matches.known, places_in(matches.known.photo_ids, stored.photo_ids)
    is_match = np.zeros(len(known.photo_ids), bool)
    is_match[matches.rows] = True
    is_drawn = np.arange(len(rows)) % -(-len(rows) // MOST_DRAWN) == 0
    if len(matches) <= MOST_DRAWN:
        is_drawn |= is_match[rows]
    drawn = np.flatnonzero(is_drawn & (rows >= 0))
    points = np.zeros(len(drawn), POINT)
    points["photo"], points["matches"] = stored.photo_ids[drawn], is_match[rows[drawn]]
    points["x"], points["y"] = stored.positions[drawn].T
    if colouring == "concept":
        points["colour"] = _concept_colours(known, filters, rows[drawn])
    elif colouring != "error":
        points["colour"] = stored.clusters[drawn] % SERIES + 1
    elif run := _coloured_run(dataset, filters):
        counts = photo_counts(Tagging(run))
        colours = np.where(counts.false_alarms + counts.misses, WRONG, RIGHT)
        points["colour"] = values_at(
            colours, places_in(counts.photo_ids, stored.photo_ids[drawn]), 0
        )
    return HttpResponse(points.tobytes(), "application/octet-stream")


def _coloured_concepts(known: PhotoLabels, filters: PhotoFilters) -> list[str]:
    return (filters.concept or maps.commonest_concepts(known))[:SERIES]


def _concept_colours(known: PhotoLabels, filters: PhotoFilters, rows: np.ndarray) -> np.ndarray:
    """A photo with several of the concepts takes the colour of the last, which is the rarest."""
    columns = [column_named(known, name) for name in _coloured_concepts(known, filters)]
    tags = known.labels.yes[rows][:, columns].toarray()
    return (tags * np.arange(1, len(columns) + 1, dtype=np.uint8)).max(axis=1, initial=0)


def _coloured_run(dataset: Dataset, filters: PhotoFilters) -> Run | None:
    """Return the filters' run, or else the latest."""
    return next((run for run in tagging_runs(dataset) if filters.run in (None, run.pk)), None)
