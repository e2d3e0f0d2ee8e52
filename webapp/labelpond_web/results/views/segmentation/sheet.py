"""The contact sheet: a picture of each case's mask, the least confident first."""

from io import BytesIO
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond.segmentation.pictures import save_overlay
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.digest import RunCases, cases_of
from labelpond_web.results.views.segmentation.downloads import finished_run

PICTURES_PER_PAGE = 48


def contact_sheet(request: Request, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    cases = cases_of(run)
    sheet = sheet_page(cases, PICTURES_PER_PAGE, request.GET.get("page"))
    context = {"run": run, "cases": cases, "sheet": sheet}
    return TemplateResponse(request, "results/segmentation/sheet.html", context)


def sheet_page(cases: RunCases, size: int, number: str | None = None) -> Page[Any]:
    """Return a page of pairs of a result's id and its outcome."""
    page: Page[Any] = Paginator(cases.least_confident_first, size).get_page(number)
    page.object_list = [(cases.ids[outcome.case], outcome) for outcome in page]
    return page


def picture(request: Request, result_id: int) -> HttpResponseBase:
    """Serve the stored picture. Imported masks and older runs have none, so it is drawn now."""
    result = reach(request.user, CaseResult.objects.exclude(mask=""), pk=result_id)
    if result.picture:
        return store.serve(result.picture, "image/jpeg")
    try:
        visit, _ = result.segmented().load()
    except InputError:
        raise Http404("This case's scan cannot be read.") from None
    save_overlay(visit.scan, visit.labels, drawn := BytesIO(), result.run.scoring.masks.colours)
    headers = {"Cache-Control": "private, max-age=3600"}
    return HttpResponse(drawn.getvalue(), content_type="image/jpeg", headers=headers)
