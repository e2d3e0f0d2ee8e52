"""The test photos on which two annotation runs disagree most: on one concept, or on all tags."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.annotation.spelling import folded
from labelpond.comparison.disagreement import precision_lost, ranks
from labelpond_web.comparisons.scoring.photos import PhotoRunSet
from labelpond_web.comparisons.scoring.tested import Tested
from labelpond_web.comparisons.views.compare import compare_url
from labelpond_web.datasets.models import Photo
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.ordering import highest
from labelpond_web.runs.models import Run

PHOTOS_PER_PAGE = 8

Badges = list[tuple[str, str]]  # text, and a class of `.badge`


@dataclass(frozen=True)
class DisagreementEvidence:
    """Photos are counted by their place among the test photos."""

    advantage: np.ndarray  # positive where the first run does better
    truth: Callable[[int], Badges]
    said: Callable[[Tested, int], Badges]


@dataclass(frozen=True)
class Side:
    run: Run
    page: Page
    parameter: str
    photos: list[tuple[Photo, Badges, list[tuple[Run, str, Badges]]]]


def disagreements(request: Request, run_id: int) -> HttpResponse:
    run, against = reach(request.user, Run, pk=run_id), request.GET.get("against", "")
    if not against.isdecimal() or int(against) == run.pk:
        raise Http404
    runs = [run, reach(request.user, Run.objects.filter(dataset=run.dataset_id), pk=against)]
    run_set, concept = PhotoRunSet(runs), request.GET.get("concept")
    if run_set.mismatch():
        return redirect(compare_url(runs))
    evidence = _on_tags(run_set) if concept is None else _on_concept(run_set, concept)
    pages = {each: _page(request, run_set, evidence, each) for each in runs}
    places = [place for page in pages.values() for place in page]
    photos = dict(zip(places, photos_in_order(run_set.first.photo_ids[places]), strict=True))
    context = {
        "run": run,
        "baseline": runs[1],
        "concept": concept,
        "compare_url": compare_url(runs),
        "sides": [_side(run_set, evidence, each, pages[each], photos) for each in runs],
    }
    return TemplateResponse(request, "comparisons/disagreements.html", context)


def _on_concept(run_set: PhotoRunSet, concept: str) -> DisagreementEvidence:
    if (key := folded(concept)) not in run_set.shared:
        raise Http404
    answers = run_set.first.tagging.answer_key((concept,), run_set.first.rows)[:, 0]
    both, truth = run_set.tested.values(), answers.tags
    places = {each: ranks(answers.unknown_last(each.scores(key))) for each in both}

    def said(tested: Tested, photo: int) -> Badges:
        given = tested.prediction.decided[tested.rows[photo], tested.columns[key]]
        outcome = ("✓", "good") if given == truth[photo] else ("✗", "error")
        decision = f"{outcome[0]} {'tagged' if given else 'not tagged'}"
        return [(f"rank {places[tested][photo]:,}", ""), (decision, outcome[1])]

    first, second = (precision_lost(each, truth) for each in places.values())
    return DisagreementEvidence(
        second - first,
        lambda photo: [(concept, "accent") if truth[photo] else (f"not {concept}", "")],
        said,
    )


def _on_tags(run_set: PhotoRunSet) -> DisagreementEvidence:
    concepts, tagging = tuple(run_set.shared.values()), run_set.first.tagging
    first, second = (each.tagging.mistakes(concepts)[each.rows] for each in run_set.tested.values())
    return DisagreementEvidence(
        second - first,
        lambda photo: [
            (tag, "accent") for tag in tagging.true_tags(run_set.first.rows[photo]) or []
        ],
        lambda tested, photo: tested.tagging.badges(tested.rows[photo]),
    )


def _page(request: Request, run_set: PhotoRunSet, evidence: DisagreementEvidence, run: Run) -> Page:
    """Return a page of the photos on which this run does better, the widest gaps first."""
    advantage = evidence.advantage if run == run_set.runs[0] else -evidence.advantage
    better = np.flatnonzero(advantage > 0)
    page = Paginator(better, PHOTOS_PER_PAGE).get_page(request.GET.get(f"page-{run.pk}"))
    leading = better[highest(advantage[better], page.end_index())]
    page.object_list = leading[(page.number - 1) * PHOTOS_PER_PAGE :].tolist()
    return page


def _side(
    run_set: PhotoRunSet,
    evidence: DisagreementEvidence,
    run: Run,
    page: Page,
    photos: dict[int, Photo],
) -> Side:
    def lines(place: int) -> list[tuple[Run, str, Badges]]:
        return [
            (each.run, each.tagging.photo_url(each.rows[place]), evidence.said(each, place))
            for each in run_set.tested.values()
        ]

    shown = [(photos[at], evidence.truth(at), lines(at)) for at in page]
    return Side(run, page, f"page-{run.pk}", shown)
