"""The training labels that a run finds most likely wrong or missing."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.http import HttpResponse

from labelpond_web.datasets.photos import Tile
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.evidence import labelled_tiles, marking
from labelpond_web.results.annotation.frame import run_tab
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

SUSPECTS_PER_PAGE = 12
NEIGHBOURS_SHOWN = 5
PROBLEMS = {"wrong": True, "missing": False}


@dataclass(frozen=True)
class SuspectedLabel:
    photo_id: int
    concept: str
    given: bool  # True for a label that may be wrong, False for one that may be missing
    doubt: float  # the chance that it is an error
    probability: float  # of the concept, judged from the other photos
    neighbour_ids: list[int]  # nearest first


def suspects(request: Request, run_id: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    found = suspected_labels(tagging)
    concepts = sorted({suspect.concept for suspect in found}, key=str.casefold)
    if concept := request.GET.get("concept"):
        found = [suspect for suspect in found if suspect.concept == concept]
    if (problem := request.GET.get("problem")) in PROBLEMS:
        found = [suspect for suspect in found if suspect.given == PROBLEMS[problem]]
    page = Paginator(found, SUSPECTS_PER_PAGE).get_page(request.GET.get("page"))
    return run_tab(
        request,
        tagging,
        "results/annotation/suspects.html",
        concepts=concepts,
        problems=PROBLEMS,
        page=page,
        shown=list(zip(page, _evidence(tagging, list(page)), strict=True)),
    )


def suspected_labels(tagging: Tagging) -> list[SuspectedLabel]:
    """The likeliest error first. Only a run that fitted a model on labels has any."""
    if not tagging.run.model or not tagging.model or not (found := tagging.model.fit.suspects):
        return []
    ids, concepts = tagging.training_ids, tagging.model.concepts
    return list(
        map(
            SuspectedLabel,
            ids[found.rows].tolist(),
            [concepts[column] for column in found.columns],
            found.given.tolist(),
            found.doubt.tolist(),
            found.probability.tolist(),
            ids[found.neighbours].tolist(),
        )
    )


def _evidence(tagging: Tagging, shown: list[SuspectedLabel]) -> list[list[Tile]]:
    """For each suspect, its photo and then its neighbours."""
    groups = [[each.photo_id, *each.neighbour_ids[:NEIGHBOURS_SHOWN]] for each in shown]
    ids = [pk for group in groups for pk in group]
    captions = [
        f"Neighbour {n}" if n else "This photo" for each in groups for n in range(len(each))
    ]
    tiles = iter(labelled_tiles(ids, tagging.known, captions))
    return [
        [marking(next(tiles), [suspect.concept]) for _ in group]
        for suspect, group in zip(shown, groups, strict=True)
    ]
