"""Comment threads."""

from datetime import datetime
from typing import Any

from ninja import Router, Schema
from ninja.pagination import paginate
from pydantic import Field, FiniteFloat

from labelpond_web.api.schemas import Text
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.reviews import comments
from labelpond_web.reviews.models import Comment
from labelpond_web.runs.models import Run

router = Router()


class ReplyIn(Schema):
    text: Text = Field(min_length=1, max_length=5000)
    point_mm: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None


class CommentIn(ReplyIn):
    column: int | None = Field(None, ge=0, description="A concept's place among a photo's scores.")
    photo_id: int | None = None
    case_id: int | None = None


class CommentOut(CommentIn):
    id: int
    case_id: int | None = Field(validation_alias="result_id")
    thread_id: int | None
    author: str | None = Field(None, validation_alias="author.username")
    created: datetime


@router.get("/runs/{int:run_id}/comments", response=list[CommentOut])
@paginate
def list_comments(request: Request, run_id: int) -> Any:
    return reach(request.user, Run, pk=run_id).comments.select_related("author")


@router.post("/runs/{int:run_id}/comments", response=CommentOut)
def add_comment(request: Request, run_id: int, body: CommentIn) -> Comment:
    """Comment on the run, or on one of its concepts, photos or cases."""
    run = reach(request.user, Run, Role.REVIEWER, pk=run_id)
    about = comments.subject(run, body.column, body.photo_id, body.case_id)
    return comments.add_comment(run, request.user, body.text, point_mm=body.point_mm, **about)


@router.post("/comments/{int:comment_id}/replies", response=CommentOut)
def add_reply(request: Request, comment_id: int, body: ReplyIn) -> Comment:
    thread = reach(request.user, Comment, Role.REVIEWER, pk=comment_id)
    return comments.reply(thread, request.user, body.text, body.point_mm)
