import io

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.spreadsheets import write_csv
from labelpond_web.projects.access import Request, reach, visible
from labelpond_web.projects.forms import ProjectForm
from labelpond_web.projects.models import Project, Role
from labelpond_web.projects.services import create_project


def home(request: Request) -> HttpResponse:
    outside_bin = Q(datasets__in_bin_until=None)
    # Only datasets that have been imported count.
    size = Count("datasets__versions__dataset", distinct=True, filter=outside_bin)
    projects = visible(request.user, Project).annotate(size=size).order_by("name")
    return TemplateResponse(request, "projects/home.html", {"projects": projects})


def new_project(request: Request) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(create_project(request.user, **form.cleaned_data))
    return TemplateResponse(request, "projects/new.html", {"form": form})


def project_settings(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.OWNER, pk=project_id)
    form = ProjectForm(request.POST or None, instance=project)
    if form.is_valid():
        return redirect(form.save())
    return TemplateResponse(request, "projects/settings.html", {"project": project, "form": form})


def activity(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, pk=project_id)
    page = Paginator(project.activity.all(), 50).get_page(request.GET.get("page"))
    return TemplateResponse(request, "projects/activity.html", {"project": project, "page": page})


def export_activity(request: Request, project_id: int) -> HttpResponse:
    lines = reach(request.user, Project, pk=project_id).activity.order_by("pk").iterator()
    text = io.StringIO()
    rows = ((line.time.isoformat(timespec="seconds"), line.actor, line.action) for line in lines)
    write_csv(text, ["time", "actor", "action"], rows)
    headers = {"Content-Disposition": 'attachment; filename="activity.csv"'}
    return HttpResponse(text.getvalue(), "text/csv; charset=utf-8", headers=headers)
