from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job
from labelpond_web.jobs.status import status_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


def progress(request: Request, job_id: int) -> HttpResponse:
    job = reach(request.user, Job, pk=job_id)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return TemplateResponse(request, "jobs/progress.html", {"job": job, "status": status_of(job)})


@require_POST
def cancel(request: Request, job_id: int) -> HttpResponse:
    lifecycle.cancel(reach(request.user, Job, Role.EDITOR, pk=job_id).pk)
    return HttpResponseClientRefresh()


@require_POST
def retry(request: Request, job_id: int) -> HttpResponse:
    lifecycle.retry(reach(request.user, Job, Role.EDITOR, pk=job_id).pk)
    return HttpResponseClientRefresh()
