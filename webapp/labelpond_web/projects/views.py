from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond_web.projects.access import Request, reach, visible
from labelpond_web.projects.forms import ProjectForm
from labelpond_web.projects.models import Project, Role
from labelpond_web.projects.services import create_project


def home(request: Request) -> HttpResponse:
    projects = visible(request.user, Project).annotate(size=Count("datasets")).order_by("name")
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
