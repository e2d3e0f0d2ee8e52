"""Getting files in: an upload becomes an import, and an import a version of a dataset."""

from typing import Any

from ninja import Router, Schema
from pydantic import Field

from labelpond_web.api.auth import PersonalToken
from labelpond_web.api.schemas import JobOut, Text
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import expiry, imports, uploads
from labelpond_web.datasets.importing.manifest import LARGEST_BYTES, ManifestEntry
from labelpond_web.datasets.models import Dataset, Import, Stage, Upload
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Project, Role

router = Router()
BYTES = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


class FileIn(Schema):
    path: str
    size: int
    modified: float = Field(description="A time in any unit. An edited file starts a new upload.")


class Destination(Schema):
    dataset_id: int | None = Field(None, description="To add to. By default, a new one is made.")
    choices: Choices = Choices()


class UploadIn(Destination):
    files: list[FileIn] = Field(description="Their bytes are sent as one stream, in this order.")


class FolderIn(Destination):
    folder: Text = Field(description="A server folder that the administrator allows.")


class UploadOut(Schema):
    id: int
    size: int
    received: int = Field(description="The offset of the next chunk.")
    import_id: int | None = Field(validation_alias="imported_id", description="Once it is whole.")


class ImportOut(Schema):
    id: int
    stage: Stage
    job: JobOut
    failure: str
    is_in_preview: bool
    summary: dict[str, Any] = Field(description="How the files were read, during the preview.")
    dataset_id: int | None

    @staticmethod
    def resolve_summary(imported: Import) -> dict[str, Any]:
        return summary.model_dump(mode="json") if (summary := imported.summary) else {}

    @staticmethod
    def resolve_failure(imported: Import, context: dict[str, Any]) -> str:
        return imported.failure_for(context["request"].user)


def _destination(request: Request, pk: int, body: Destination) -> tuple[Project, Dataset | None]:
    project = reach(request.user, Project, Role.EDITOR, pk=pk)
    if body.dataset_id is None:
        return project, None
    return project, reach(request.user, project.datasets.imported(), pk=body.dataset_id)


@router.post(
    "/projects/{int:project_id}/uploads", response=UploadOut, auth=PersonalToken(LARGEST_BYTES)
)
def begin_upload(request: Request, project_id: int, body: UploadIn) -> Upload:
    """Start an upload, or resume your unfinished one of the same files."""
    project, dataset = _destination(request, project_id, body)
    entries = [ManifestEntry(**dict(file)) for file in body.files]
    return uploads.begin(project, request.user, entries, body.choices, dataset)


@router.put("/uploads/{int:upload_id}", response=UploadOut, openapi_extra=BYTES)
def send_chunk(request: Request, upload_id: int, offset: int) -> Upload:
    """Send a chunk of any size. Sending one twice is harmless. The last byte starts the import."""
    own = Upload.objects.filter(created_by=request.user)
    upload = reach(request.user, own, Role.EDITOR, pk=upload_id)
    uploads.receive(upload, offset, int(request.META.get("CONTENT_LENGTH") or 0), request.read)
    return upload


@router.post("/projects/{int:project_id}/imports", response=ImportOut)
def import_folder(request: Request, project_id: int, body: FolderIn) -> Import:
    project, dataset = _destination(request, project_id, body)
    return imports.start_from_folder(project, request.user, body.folder, body.choices, dataset)


@router.get("/imports/{int:import_id}", response=ImportOut)
def get_import(request: Request, import_id: int) -> Import:
    return reach(request.user, Import, Role.EDITOR, pk=import_id)


@router.post("/imports/{int:import_id}/choices", response=ImportOut)
def correct_import(request: Request, import_id: int, body: Choices) -> Import:
    """Change the choices that the body names, during the preview."""
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    imports.correct(imported, body.model_dump(exclude_unset=True))
    return imported


@router.post("/imports/{int:import_id}/confirm", response=ImportOut)
def confirm_import(request: Request, import_id: int) -> Import:
    imported = reach(request.user, Import, Role.EDITOR, pk=import_id)
    imports.confirm(imported)
    return imported


@router.delete("/imports/{int:import_id}", response={204: None})
def discard_import(request: Request, import_id: int) -> None:
    expiry.discard(reach(request.user, Import, Role.EDITOR, pk=import_id))
