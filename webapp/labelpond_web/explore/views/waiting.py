"""Asking for a search index, and waiting for a job."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from labelpond_web.explore import indexes
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.jobs.models import Job
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role


@require_POST
def make_index(request: Request, dataset_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    indexes.request_index(dataset, request.POST.get("descriptor", ""))
    return HttpResponseClientRefresh()


def await_job(request: Request, job_id: int) -> HttpResponse:
    """Refresh the page once a job has ended. This is cheap enough to ask several times a second."""
    is_active = reach(request.user, Job, pk=job_id).is_active
    return HttpResponse(status=204) if is_active else HttpResponseClientRefresh()
