"""Writing comments, and telling those concerned."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from labelpond_web.projects.activity import log
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.blinding import blind_verdict
from labelpond_web.reviews.models import Comment, Notice
from labelpond_web.runs.models import Run


def subject(run: Run, column: int | None, photo: int | None, result: int | None) -> dict[str, Any]:
    """Return what a comment is about, from ids that must all belong to the run."""
    if column is not None and column >= len(Tagging(run).prediction.concepts):
        raise Http404
    return {
        "column": column,
        "photo": get_object_or_404(run.dataset.photos, pk=photo) if photo else None,
        "result": get_object_or_404(run.cases, pk=result) if result else None,
    }


@transaction.atomic
def add_comment(run: Run, author: User, text: str, **about: Any) -> Comment:
    """`about` holds the other fields of a `Comment`. A new thread is news to the run's launcher."""
    comment = run.comments.create(author=author, text=text, **about)
    thread = comment.thread
    earlier = [thread, *thread.replies.all()] if thread else []
    concerned = [each.author_id for each in earlier] or [run.created_by_id]
    members = run.dataset.project.memberships.filter(user__in=concerned).exclude(user=author)
    Notice.objects.bulk_create(Notice(user_id=each.user_id, comment=comment) for each in members)
    verdict = blind_verdict(comment, author)
    place = f"in the review “{verdict.item.review}”" if verdict else f"on the run “{run}”"
    log(run.dataset.project_id, author, f"commented {place}")
    return comment


def reply(to: Comment, author: User, text: str, point_mm: Sequence[float] | None = None) -> Comment:
    about = {"column": to.column, "photo": to.photo, "result": to.result, "point_mm": point_mm}
    return add_comment(to.run, author, text, thread=to.thread or to, **about)
