"""A case's pages: on its own, and within a run."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse

from labelpond.segmentation.metrics import METRICS
from labelpond_web.datasets.history import case_history
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.binning import outside_bin
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation import charts
from labelpond_web.ui.tables import Column, Row, Table
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.viewer.scene import first_layers, scene_of

HEADLINE_FIGURES = 6


def view_case(request: Request, reference_id: int) -> HttpResponse:
    reference = reach(request.user, Reference, pk=reference_id)
    of_case = MaskEdit.objects.filter(reference__case=reference.case_id)  # in any version
    edits = of_case.filter(result=None).select_related("created_by")
    edit = chosen(request, "edit", edits)
    context = {
        "reference": reference,
        "dataset": reference.version.dataset,
        "scene": scene_of(reference, edit=edit, can_edit=reference.can_review),
        "edits": edits,
        "history": case_history(reference.case),
        "results": outside_bin(reference.results.select_related("run")),
    }
    return TemplateResponse(request, "viewer/case.html", context)


def case_result(request: Request, result_id: int) -> HttpResponse:
    result = reach(request.user, CaseResult, pk=result_id)
    reference, fit, siblings = result.reference, result.outcome.fit, result.run.cases
    of_case = CaseResult.objects.filter(reference__case=reference.case_id)
    others = outside_bin(of_case.exclude(pk=result.pk))
    against, edit = chosen(request, "against", others), chosen(request, "edit", result.edits.all())
    following = siblings.filter(reference__gt=reference.pk).first()
    region = request.GET.get("region", "")
    region = region if region in result.outcome.metrics else next(iter(result.outcome.metrics), "")
    scores = result.outcome.metrics.get(region, {})
    figures = [(METRICS[key], scores[key]) for key in METRICS if key in scores]
    shown = [result, against] if against else [result]
    context = {
        "result": result,
        "region": region,
        "figures": figures[:HEADLINE_FIGURES],
        "table": _metrics_table(request, result),
        "scene": scene_of(reference, shown, edit, can_edit=result.can_review),
        "others": others.select_related("run"),
        "against": against,
        "edits": result.edits.select_related("created_by"),
        "histogram": fit and charts.histogram(fit),
        "convergence": fit and charts.convergence(fit),
        "previous": siblings.filter(reference__lt=reference.pk).last(),
        "next": following,
        "ahead": following and first_layers(scene_of(following.reference, [following])),
    }
    return TemplateResponse(request, "viewer/result.html", context)


def case_mask(request: Request, result_id: int) -> HttpResponseBase:
    result = reach(request.user, CaseResult.objects.exclude(mask=""), pk=result_id)
    return store.serve(result.mask, "application/gzip", f"{result}.nii.gz")


def reference_mask(request: Request, reference_id: int) -> HttpResponseBase:
    reference = reach(request.user, Reference.objects.exclude(mask=""), pk=reference_id)
    return store.serve(reference.mask, "application/gzip", f"{reference}.nii.gz")


def chosen(request: Request, parameter: str, among: QuerySet[Any]) -> Any:
    """The one whose id is in the URL, or None if the URL names none."""
    pk = request.GET.get(parameter, "")
    if pk and not (pk.isdecimal() and (found := among.filter(pk=pk).first())):
        raise Http404
    return found if pk else None


def _metrics_table(request: Request, result: CaseResult) -> Table:
    regions = result.outcome.metrics
    columns = [Column(key, METRICS[key].title, METRICS[key]) for key in result.headline]
    rows = [Row({"region": region, **scores}) for region, scores in regions.items()]
    return Table(request, "regions", [Column("region", "Region"), *columns], rows)
