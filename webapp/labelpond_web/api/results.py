"""What a finished run found."""

from typing import Any

from django.http import HttpResponseBase
from ninja import Query, Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from labelpond.segmentation.outcome import Flag, Lesion, VisitChange
from labelpond_web.api.paging import PageQuery
from labelpond_web.api.schemas import Metrics
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run
from labelpond_web.viewer.views.cases import case_mask

router = Router()


class TaggedPhoto(Schema):
    id: int
    path: str
    tags: list[str] = Field(description="Those given, the likeliest first.")
    scores: dict[str, float]


class TaggedPhotosOut(Schema):
    items: list[TaggedPhoto]
    count: int


class CaseOut(Schema):
    id: int
    case: str = Field(validation_alias="reference.case.name")
    error: str = Field(validation_alias="outcome.error")
    notes: list[str] = Field(validation_alias="outcome.notes")
    metrics: dict[str, Metrics] = Field(validation_alias="outcome.metrics")
    confidence: float | None = Field(validation_alias="outcome.confidence")
    flags: list[Flag] = Field(validation_alias="outcome.flags")
    lesions: dict[str, list[Lesion]] = Field(validation_alias="outcome.lesions")
    change: VisitChange | None = Field(validation_alias="outcome.change")


@router.get("/runs/{int:run_id}/concepts", response=dict[str, Metrics])
def concept_metrics(request: Request, run_id: int) -> Any:
    return Tagging(reach(request.user, Run, pk=run_id)).result.concepts


@router.get("/runs/{int:run_id}/photos", response=TaggedPhotosOut)
def list_tagged_photos(request: Request, run_id: int, part: Query[PageQuery]) -> Any:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    prediction = tagging.prediction
    rows = range(len(tagging.photo_ids))[part.offset :][: part.limit]
    items = [
        {
            "id": photo.pk,
            "path": photo.path,
            "tags": tagging.given_tags(row),
            "scores": dict(zip(prediction.concepts, prediction.scores[row].tolist(), strict=True)),
        }
        for row, photo in zip(rows, photos_in_order(tagging.photo_ids[list(rows)]), strict=True)
    ]
    return {"items": items, "count": len(tagging.photo_ids)}


@router.get("/runs/{int:run_id}/cases", response=list[CaseOut])
@paginate
def list_cases(request: Request, run_id: int) -> Any:
    return reach(request.user, Run, pk=run_id).cases.select_related("reference__case")


@router.get("/cases/{int:result_id}/mask")
def download_mask(request: Request, result_id: int) -> HttpResponseBase:
    """Download the run's mask of a case, as gzipped NIfTI."""
    return case_mask(request, result_id)
