"""A project's datasets, and each one's versions and settings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.errors import InputError
from labelpond_web.datasets import services
from labelpond_web.datasets.cards import card_of
from labelpond_web.datasets.models import Dataset, Stage
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role


def project(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, pk=project_id)
    imports = list(project.imports.exclude(stage=Stage.DONE).select_related("job", "dataset"))
    context = {
        "project": project,
        "datasets": [card_of(dataset) for dataset in project.datasets.imported()],
        "imports": imports,
        "uploads": project.uploads.filter(imported=None).select_related("created_by"),
        "is_busy": any(imported.job.is_active for imported in imports),
    }
    return TemplateResponse(request, "datasets/project.html", context)


def dataset_settings(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    if request.method == "POST":
        try:
            services.rename(dataset, request.user, request.POST.get("name", ""))
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect(dataset)
    return TemplateResponse(request, "datasets/settings.html", {"dataset": dataset})
