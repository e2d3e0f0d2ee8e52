from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond_web.datasets.models import Kind
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.views.annotation import overview as annotation
from labelpond_web.results.views.segmentation import overview as segmentation
from labelpond_web.runs.models import Run


def run(request: Request, run_id: int) -> HttpResponse:
    run = reach(request.user, Run.objects.select_related("job", "dataset__project"), pk=run_id)
    if not run.job.is_done:
        return TemplateResponse(request, "runs/base.html", {"run": run})
    page = annotation if run.dataset.kind == Kind.PHOTOS else segmentation
    return page.overview(request, run)
