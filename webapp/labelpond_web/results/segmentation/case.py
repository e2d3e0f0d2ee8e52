"""One case's page within a run."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.views.decorators.cache import cache_control

from labelpond.segmentation.metrics import METRICS
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation import charts
from labelpond_web.results.segmentation.slices import Stack, load_stack


def case_result(request: Request, result_id: int) -> HttpResponse:
    result = reach(request.user, CaseResult, pk=result_id)
    stack, fit, siblings = _stack(result), result.outcome.fit, result.run.cases
    context = {
        "result": result,
        "figures": [(METRICS[key], value) for key, value in result.headline.items()],
        "last_slice": stack.grey.shape[2] - 1,
        "slice": stack.fullest_slice(),
        "histogram": fit and charts.histogram(fit),
        "convergence": fit and charts.convergence(fit),
        "previous": siblings.filter(reference__lt=result.reference_id).last(),
        "next": siblings.filter(reference__gt=result.reference_id).first(),
    }
    return TemplateResponse(request, "results/segmentation/case.html", context)


@cache_control(private=True, max_age=3600)
def case_slice(request: Request, result_id: int, index: int) -> HttpResponse:
    stack = _stack(reach(request.user, CaseResult, pk=result_id))
    if index >= stack.grey.shape[2]:
        raise Http404
    return HttpResponse(stack.picture(index), content_type="image/png")


def case_mask(request: Request, result_id: int) -> HttpResponseBase:
    result = reach(request.user, CaseResult.objects.exclude(mask=""), pk=result_id)
    return store.serve(result.mask, "application/gzip", f"{result}.nii.gz")


def _stack(result: CaseResult) -> Stack:
    files = result.reference.files()
    scan = files.scans.get(result.outcome.main_contrast) or next(iter(files.scans.values()))
    return load_stack(scan, store.path_of(result.mask) if result.mask else None, files.mask)
