"""One photo's tags, and the training photos behind them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from django.urls import reverse

from labelpond.annotation.prediction import Prediction
from labelpond_web.datasets.models import Photo
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.results.annotation.tagging import Tagging

RUNNERS_UP = 3

# By whether the tag was given, and whether it is true (None: nobody has said).
VERDICTS = {
    (True, True): ("Right", "good"),
    (True, False): ("False alarm", "error"),
    (True, None): ("Given", "accent"),
    (False, True): ("Missed", "warning"),
}


@dataclass(frozen=True)
class ScoredTag:
    name: str
    url: str
    score: float
    verdict: str
    style: str


def evidence(
    tagging: Tagging, prediction: Prediction, row: int, answers: Mapping[str, bool]
) -> dict[str, object]:
    """Return the context of "results/annotation/evidence.html", for one row of a prediction."""
    return {
        "tags": _scored_tags(tagging, prediction, row, answers),
        "calibrated": bool(tagging.model and tagging.model.annotator.calibrated),
        "galleries": _galleries(tagging, prediction, row),
    }


def labelled_tiles(
    photo_ids: Sequence[int] | np.ndarray,
    known: PhotoLabels,
    captions: Sequence[str],
    marked: Collection[str] = (),
) -> list[Tile]:
    """Return each photo with its labels, of which the `marked` ones are coloured."""
    rows = known.rows_of(np.asarray(photo_ids, np.int64))
    return [
        _tile(photo, caption, known.labels.tags_of(row) if row >= 0 else [], marked)
        for photo, row, caption in zip(photos_in_order(photo_ids), rows, captions, strict=True)
    ]


def marking(tile: Tile, marked: Collection[str]) -> Tile:
    return _tile(tile.photo, tile.caption, [tag for tag, _ in tile.badges], marked)


def _tile(photo: Photo, caption: str, tags: list[str], marked: Collection[str]) -> Tile:
    badges = [(tag, "accent" if tag in marked else "") for tag in tags]
    return Tile(photo, reverse("explore-photo", args=[photo.pk]), caption, badges)


def _scored_tags(
    tagging: Tagging, prediction: Prediction, row: int, answers: Mapping[str, bool]
) -> list[ScoredTag]:
    """Return every tag that is given or true, and the best few of the rest."""
    scores, given = prediction.scores[row], prediction.decided[row]
    tags, leading = [], given.sum() + RUNNERS_UP
    for rank, column in enumerate(np.argsort(-scores, kind="stable").tolist()):
        name = prediction.concepts[column]
        verdict = VERDICTS.get((bool(given[column]), answers.get(name)))
        if verdict or rank < leading:
            url, score = tagging.concept_url(column), float(scores[column])
            tags.append(ScoredTag(name, url, score, *(verdict or ("Not given", ""))))
    return tags


def _galleries(tagging: Tagging, prediction: Prediction, row: int) -> list[tuple[str, list[Tile]]]:
    trained_on = tagging.run.training_version
    if trained_on is None or trained_on.dataset.in_bin_until or not len(tagging.training_ids):
        return []
    galleries = prediction.galleries
    ids = [pk for gallery in galleries for pk in tagging.training_ids[gallery.rows[row]]]
    captions = [
        f"#{rank} · distance {distance:.3g}" + ("" if math.isnan(vote) else f" · weight {vote:.2g}")
        for each in galleries
        for rank, (distance, vote) in enumerate(
            zip(each.distances[row], each.weights[row], strict=True), start=1
        )
    ]
    given = prediction.tags_of(row)
    tiles = iter(labelled_tiles(ids, tagging.training_labels, captions, given))
    return [(each.title, [next(tiles) for _ in each.rows[row]]) for each in galleries]
