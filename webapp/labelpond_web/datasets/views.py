from pathlib import Path

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labelpond_web.datasets import services
from labelpond_web.datasets.forms import UploadForm
from labelpond_web.datasets.models import Dataset, ImportProblem
from labelpond_web.jobs.models import ACTIVE
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role
from labelpond_web.ui.tables import Column, Row, Table


def project(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, pk=project_id)
    is_busy = project.datasets.filter(imports__job__state__in=ACTIVE).exists()
    context = {"project": project, "datasets": project.datasets.all(), "is_busy": is_busy}
    return TemplateResponse(request, "datasets/project.html", context)


def upload(request: Request, project_id: int) -> HttpResponse:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    form = UploadForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return TemplateResponse(request, "datasets/upload.html", {"project": project, "form": form})
    chosen = form.cleaned_data
    archive = chosen["archive"]
    with transaction.atomic():
        name = chosen["name"] or Path(archive.name).stem[:120]
        dataset = project.datasets.create(name=name, kind=chosen["kind"])
        path = Path(archive.temporary_file_path())
        services.import_archive(
            dataset, path, archive.name, request.user, chosen["test_share"], chosen["seed"]
        )
    return redirect(dataset)


def import_report(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk=dataset_id)
    problems = ImportProblem.objects.filter(imported__dataset=dataset).order_by("path")
    columns = [Column("path", "File"), Column("reason", "Reason")]
    table = Table(request, "problems", columns, map(Row, problems.values("path", "reason")))
    return TemplateResponse(request, "datasets/report.html", {"dataset": dataset, "table": table})


@require_POST
def delete_dataset(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    services.delete(dataset)
    return redirect(dataset.project)


@require_POST
def delete_project(request: Request, project_id: int) -> HttpResponse:
    services.delete(reach(request.user, Project, Role.OWNER, pk=project_id))
    return redirect("home")
