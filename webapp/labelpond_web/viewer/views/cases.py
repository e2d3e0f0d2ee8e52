"""A case's pages: on its own, and within a run."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse

from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import Scores
from labelpond_web.datasets.history import case_history
from labelpond_web.datasets.models import Reference
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.binning import outside_bin
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.mends import latest_mends, mended_outcomes
from labelpond_web.results.views.segmentation import charts
from labelpond_web.results.views.segmentation.case_table import neighbours_in_table
from labelpond_web.results.views.segmentation.measurements import patient_measurements
from labelpond_web.ui.tables import Column, Row, Table
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.scene import first_layers, scene_of
from labelpond_web.viewer.views.downloads import serve_mask

HEADLINE_FIGURES = 6
ORIGINAL = "none"  # as the URL's `edit`


def view_case(request: Request, reference_id: int) -> HttpResponse:
    reference = reach(request.user, Reference, pk=reference_id)
    edits = MaskEdit.objects.filter(reference__case=reference.case_id, result=None)  # any version's
    edit = chosen_edit(request, edits, None)
    context = {
        "reference": reference,
        "dataset": reference.version.dataset,
        "scene": scene_of(reference, edit=edit, can_edit=reference.can_review),
        "edit": edit,
        "edits": edits.select_related("created_by"),
        "history": case_history(reference.case),
        "results": outside_bin(reference.results.select_related("run")),
    }
    return TemplateResponse(request, "viewer/case.html", context)


def case_result(request: Request, result_id: int) -> HttpResponse:
    """Show the latest mend, unless the URL asks for another mask or for two runs."""
    result = reach(request.user, CaseResult, pk=result_id)
    reference, fit = result.reference, result.outcome.fit
    of_case = CaseResult.objects.filter(reference__case=reference.case_id)
    others = outside_bin(of_case.exclude(pk=result.pk))
    against = chosen(request, "against", others)
    edit = chosen_edit(request, result.edits.all(), None if against else result.edits.first())
    visits = mended_outcomes(result.visits, latest_mends(result.visits) | {result.pk: edit})
    outcome = visits[result.visits.index(result)]
    metrics = outcome.metrics
    region = request.GET.get("region", "")
    region = region if region in metrics else next(iter(metrics), "")
    scores = metrics.get(region, {})
    figures = [(METRICS[key], scores[key]) for key in METRICS if key in scores]
    previous, following = neighbours_in_table(request, result)
    upcoming = following and result.run.cases.filter(pk=following.values["id"]).first()
    shown = [result, against] if against else [result]
    context = {
        "result": result,
        "outcome": outcome,
        "region": region,
        "figures": figures[:HEADLINE_FIGURES],
        "table": metrics and _metrics_table(request, metrics),
        "scene": scene_of(reference, shown, edit, can_edit=result.can_review),
        "others": others.select_related("run"),
        "against": against,
        "edit": edit,
        "edits": result.edits.select_related("created_by"),
        "histogram": fit and charts.histogram(fit),
        "convergence": fit and charts.convergence(fit),
        **patient_measurements(request, result, visits),
        "previous": previous,
        "next": following,
        "ahead": upcoming and first_layers(scene_of(upcoming.reference, [upcoming])),
    }
    return TemplateResponse(request, "viewer/result.html", context)


def case_mask(request: Request, result_id: int) -> HttpResponseBase:
    result = reach(request.user, CaseResult.objects.exclude(mask=""), pk=result_id)
    return serve_mask(request, result.mask, str(result), result.run.scoring.masks)


def reference_mask(request: Request, reference_id: int) -> HttpResponseBase:
    reference = reach(request.user, Reference.objects.exclude(mask=""), pk=reference_id)
    return serve_mask(request, reference.mask, str(reference), reference.version.schema)


def chosen(request: Request, parameter: str, among: QuerySet[Any]) -> Any:
    """Return the one whose id is in the URL, or None if the URL names none."""
    pk = request.GET.get(parameter, "")
    if pk and not (pk.isdecimal() and (found := among.filter(pk=pk).first())):
        raise Http404
    return found if pk else None


def chosen_edit(
    request: Request, among: QuerySet[MaskEdit], default: MaskEdit | None
) -> MaskEdit | None:
    if request.GET.get("edit") == ORIGINAL:
        return None
    return chosen(request, "edit", among) or default


def _metrics_table(request: Request, metrics: Scores) -> Table:
    keys = next(iter(metrics.values()))
    columns = [Column(key, METRICS[key].title, METRICS[key]) for key in keys]
    rows = [Row({"region": region, **scores}) for region, scores in metrics.items()]
    return Table(request, "regions", [Column("region", "Region"), *columns], rows)
