"""A project's bin."""

from datetime import datetime
from typing import Literal

from ninja import Router, Schema
from pydantic import Field

from labelpond_web.deletion import bins
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role

router = Router()


class BinnedIn(Schema):
    kind: Literal["dataset", "sweep", "run"]
    id: int


class BinnedOut(Schema):
    kind: str
    id: int = Field(validation_alias="thing.pk")
    name: str = Field(validation_alias="thing.name")
    dataset_id: int = Field(validation_alias="dataset.pk")
    deleted: datetime
    expires: datetime


@router.get("/projects/{int:project_id}/bin", response=list[BinnedOut])
def list_bin(request: Request, project_id: int) -> list[bins.BinEntry]:
    return bins.entries(reach(request.user, Project, Role.EDITOR, pk=project_id))


@router.post("/projects/{int:project_id}/bin/restore", response={204: None})
def restore_from_bin(request: Request, project_id: int, body: BinnedIn) -> None:
    project = reach(request.user, Project, Role.EDITOR, pk=project_id)
    bins.restore(project, body.kind, body.id, request.user)


@router.delete("/projects/{int:project_id}/bin", response={204: None})
def empty_bin(request: Request, project_id: int) -> None:
    """Delete all that is in the bin for good."""
    bins.empty(reach(request.user, Project, Role.EDITOR, pk=project_id), request.user)
