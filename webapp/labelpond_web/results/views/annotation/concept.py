"""One concept's page within a run."""

from dataclasses import dataclass

import numpy as np
from django.http import Http404, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.annotation.metrics import CONCEPT_METRICS
from labelpond_web.datasets.photos import Tile, photos_in_order
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.ordering import highest
from labelpond_web.results.annotation.outcomes import ConceptOutcomes
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.charts import precision_recall
from labelpond_web.runs.models import Run

PHOTOS_PER_GROUP = 6
GROUPS = {
    "hits": ("Best hits", "Tagged rightly, the surest first."),
    "false-alarms": ("False alarms", "Tagged wrongly, the surest first."),
    "misses": ("Misses", "Not tagged, the lowest score first."),
    "given": ("Tagged photos", "Given this tag, the surest first."),
}


@dataclass(frozen=True)
class OutcomeGroup:
    title: str
    explanation: str
    count: int
    url: str  # of all its photos, in the browser
    tiles: list[Tile]


def concept(request: Request, run_id: int, column: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    if column >= len(tagging.prediction.concepts):
        raise Http404
    name, outcomes = tagging.prediction.concepts[column], ConceptOutcomes.of(tagging, column)
    metrics, tested = tagging.result.concepts.get(name, {}), outcomes.is_tested
    scores, truth = outcomes.scores[tested], outcomes.is_true[tested]
    shown = ["hits", "false-alarms", "misses"] if tested.any() else []
    if not tested.all():
        shown.append("given")
    context = {
        "run": tagging.run,
        "concept": name,
        "column": column,
        "figures": [(CONCEPT_METRICS[k], metrics[k]) for k in CONCEPT_METRICS if k in metrics],
        "curve": precision_recall(scores, truth) if truth.any() else None,
        "groups": [_group(tagging, name, outcomes, outcome) for outcome in shown],
    }
    return TemplateResponse(request, "results/annotation/concept.html", context)


def _group(tagging: Tagging, name: str, outcomes: ConceptOutcomes, outcome: str) -> OutcomeGroup:
    rows, scores = np.flatnonzero(outcomes.having(outcome)), outcomes.scores
    shown = rows[highest(-scores[rows] if outcome == "misses" else scores[rows], PHOTOS_PER_GROUP)]
    tiles = [
        Tile(photo, tagging.photo_url(row), f"Score {scores[row]:.3f}")
        for photo, row in zip(photos_in_order(tagging.photo_ids[shown]), shown, strict=True)
    ]
    query = {"run": str(tagging.run.pk), "tag": name, "outcome": outcome}
    url = reverse("browse", args=[tagging.run.dataset_id], query=query)
    return OutcomeGroup(*GROUPS[outcome], len(rows), url, tiles)
