"""One photo's page within a run: its tags, and the neighbours behind them."""

import math
from dataclasses import dataclass

import numpy as np
from django.http import Http404, HttpResponse
from django.template.response import TemplateResponse

from labelpond.annotation.prediction import Gallery
from labelpond_web.datasets.models import Photo
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

RUNNERS_UP = 3


@dataclass(frozen=True)
class ScoredTag:
    name: str
    url: str
    score: float
    verdict: str
    style: str


# By whether the tag was given, and whether it is true (None: the photo is unlabelled).
VERDICTS = {
    (True, True): ("Right", "good"),
    (True, False): ("False alarm", "error"),
    (True, None): ("Given", "accent"),
    (False, True): ("Missed", "warning"),
}


def tagged_photo(request: Request, run_id: int, photo_id: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    rows = np.flatnonzero(tagging.photo_ids == photo_id)
    if not len(rows):
        raise Http404
    row = int(rows[0])
    context = {
        "run": tagging.run,
        "photo": Photo.objects.get(pk=photo_id),
        "tags": _scored_tags(tagging, row),
        "galleries": [
            (gallery.title, _neighbours(tagging, gallery, row))
            for gallery in tagging.prediction.galleries
        ],
        "previous": row > 0 and tagging.photo_url(row - 1),
        "next": row + 1 < len(tagging.photo_ids) and tagging.photo_url(row + 1),
    }
    return TemplateResponse(request, "results/annotation/photo.html", context)


def _scored_tags(tagging: Tagging, row: int) -> list[ScoredTag]:
    """Every tag that is given or true, and the best few of the rest."""
    prediction, truth = tagging.prediction, tagging.true_tags(row)
    scores, given = prediction.scores[row], prediction.decided[row]
    tags = []
    for rank, column in enumerate(np.argsort(-scores, kind="stable").tolist()):
        name = prediction.concepts[column]
        verdict = VERDICTS.get((bool(given[column]), None if truth is None else name in truth))
        if verdict or rank < given.sum() + RUNNERS_UP:
            url, score = tagging.concept_url(column), float(scores[column])
            tags.append(ScoredTag(name, url, score, *(verdict or ("Not given", ""))))
    return tags


def _neighbours(tagging: Tagging, gallery: Gallery, row: int) -> list[Tile]:
    ids, given = tagging.training_ids[gallery.rows[row]], tagging.given_tags(row)
    neighbours = zip(
        photos_in_order(ids),
        tagging.known.rows_of(ids),
        gallery.distances[row],
        gallery.weights[row],
        strict=True,
    )
    tiles = []
    for rank, (photo, label_row, distance, weight) in enumerate(neighbours, start=1):
        caption = f"#{rank} · distance {distance:.3g}"
        caption += "" if math.isnan(weight) else f" · weight {weight:.2g}"
        tags = tagging.known.labels.tags_of(label_row)
        badges = [(tag, "accent" if tag in given else "") for tag in tags]
        tiles.append(Tile(photo, photo.get_absolute_url(), caption, badges))
    return tiles
