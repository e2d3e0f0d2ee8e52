"""Projects and their datasets."""

from typing import Any

from django.http import HttpResponseBase
from ninja import Query, Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from labelpond_web.api.schemas import Name, Text, VersionOut
from labelpond_web.datasets.models import Dataset, ImportProblem, Kind
from labelpond_web.deletion import bins
from labelpond_web.deletion import services as deletion
from labelpond_web.exports.services import ExportOptions, export
from labelpond_web.projects.access import Request, reach, visible
from labelpond_web.projects.models import Project, Role
from labelpond_web.projects.services import create_project

router = Router()


class ProjectIn(Schema):
    name: Name = Field(min_length=1)
    description: Text = Field("", max_length=500)


class ProjectOut(ProjectIn):
    id: int


class DatasetOut(Schema):
    id: int
    project_id: int
    name: str
    kind: Kind
    current: VersionOut | None = Field(description="Null until the first import has finished.")


class ProblemOut(Schema):
    path: str
    reason: str


@router.get("/projects", response=list[ProjectOut])
def list_projects(request: Request) -> Any:
    return visible(request.user, Project)


@router.post("/projects", response=ProjectOut)
def add_project(request: Request, body: ProjectIn) -> Project:
    return create_project(request.user, body.name, body.description)


@router.delete("/projects/{int:project_id}", response={204: None})
def delete_project(request: Request, project_id: int) -> None:
    deletion.delete_project(reach(request.user, Project, Role.OWNER, pk=project_id))


@router.get("/projects/{int:project_id}/datasets", response=list[DatasetOut])
def list_datasets(request: Request, project_id: int) -> Any:
    return reach(request.user, Project, pk=project_id).datasets.imported()


@router.get("/datasets/{int:dataset_id}", response=DatasetOut)
def get_dataset(request: Request, dataset_id: int) -> Dataset:
    return reach(request.user, Dataset, pk=dataset_id)


@router.delete("/datasets/{int:dataset_id}", response={204: None})
def delete_dataset(request: Request, dataset_id: int) -> None:
    """Move it to the project's bin."""
    bins.put_in(reach(request.user, Dataset, Role.EDITOR, pk=dataset_id), request.user)


@router.get("/datasets/{int:dataset_id}/problems", response=list[ProblemOut])
@paginate
def list_problems(request: Request, dataset_id: int) -> Any:
    """List what the dataset's imports skipped, or could not match."""
    dataset = reach(request.user, Dataset, pk=dataset_id)
    return ImportProblem.objects.filter(imported__dataset=dataset).order_by("pk")


@router.get("/datasets/{int:dataset_id}/versions", response=list[VersionOut])
@paginate
def list_versions(request: Request, dataset_id: int) -> Any:
    """List the versions, the latest first."""
    return reach(request.user, Dataset, pk=dataset_id).versions.all()


@router.get("/datasets/{int:dataset_id}/export")
def export_dataset(
    request: Request, dataset_id: int, options: Query[ExportOptions]
) -> HttpResponseBase:
    """Download the label file or, for scans and with `files`, a zip."""
    return export(reach(request.user, Dataset.objects.imported(), pk=dataset_id), options)
