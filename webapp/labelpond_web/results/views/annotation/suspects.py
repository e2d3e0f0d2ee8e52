"""The page of a run's suspected labels."""

from django.core.paginator import Paginator
from django.http import HttpResponse

from labelpond_web.datasets.photos import Tile
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.suspects import SuspectedLabel, suspected_labels
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.evidence import labelled_tiles, marking
from labelpond_web.results.views.annotation.frame import run_tab
from labelpond_web.runs.models import Run

SUSPECTS_PER_PAGE = 12
NEIGHBOURS_SHOWN = 5
PROBLEMS = {"wrong": True, "missing": False}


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


def _evidence(tagging: Tagging, shown: list[SuspectedLabel]) -> list[list[Tile]]:
    """Return, for each suspect, its photo and then its neighbours."""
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
