"""One concept's page within a run."""

from dataclasses import dataclass

import numpy as np
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import slugify

from labelpond.annotation.metrics import CONCEPT_METRICS
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.charts import precision_recall
from labelpond_web.results.annotation.ordering import highest
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

PHOTOS_PER_PAGE = 12


@dataclass(frozen=True)
class Group:
    title: str
    explanation: str
    page: Page
    tiles: list[Tile]


def concept(request: Request, run_id: int, column: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    if column >= len(tagging.prediction.concepts):
        raise Http404
    name = tagging.prediction.concepts[column]
    metrics = tagging.result.concepts.get(name, {})
    # A column is spread over its whole file, so each is gathered once.
    scores = tagging.prediction.scores[:, column].copy()
    given = tagging.prediction.decided[:, column].copy()
    key = tagging.answer_key((name,), tagging.test_rows)[:, 0]
    tested, truth = tagging.test_rows[~key.unknown], key.tags[~key.unknown]
    context = {
        "run": tagging.run,
        "concept": name,
        "column": column,
        "given": np.count_nonzero(given),
        "figures": [(CONCEPT_METRICS[k], metrics[k]) for k in CONCEPT_METRICS if k in metrics],
        "curve": precision_recall(scores[tested], truth) if truth.any() else None,
        "groups": _groups(request, tagging, scores, given, tested, truth),
    }
    return TemplateResponse(request, "results/annotation/concept.html", context)


def _groups(
    request: Request,
    tagging: Tagging,
    scores: np.ndarray,
    given: np.ndarray,
    tested: np.ndarray,
    truth: np.ndarray,
) -> list[Group]:
    def group(title: str, explanation: str, rows: np.ndarray, sign: int = 1) -> Group:
        pages = Paginator(range(len(rows)), PHOTOS_PER_PAGE)
        page = pages.get_page(request.GET.get(slugify(title)))
        shown = rows[highest(sign * scores[rows], page.number * PHOTOS_PER_PAGE)[list(page)]]
        photos = photos_in_order(tagging.photo_ids[shown])
        tiles = [
            Tile(photo, tagging.photo_url(row), f"Score {scores[row]:.3f}")
            for photo, row in zip(photos, shown, strict=True)
        ]
        return Group(title, explanation, page, tiles)

    groups = []
    if len(tested):
        tagged = given[tested]
        right, wrong = tested[tagged & truth], tested[tagged & ~truth]
        missed = tested[~tagged & truth]
        groups += [
            group("Best hits", "Tagged rightly, the surest first.", right),
            group("False alarms", "Tagged wrongly, the surest first.", wrong),
            group("Misses", "Not tagged, the lowest score first.", missed, sign=-1),
        ]
    if len(tested) < len(scores):
        others = np.setdiff1d(np.flatnonzero(given), tested, assume_unique=True)
        title = "Outside the test set" if len(tested) else "Tagged photos"
        groups.append(group(title, "Given this tag, the surest first.", others))
    return groups
