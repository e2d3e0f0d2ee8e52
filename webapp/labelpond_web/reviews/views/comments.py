"""Comment threads, and the inbox."""

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labelpond.errors import InputError
from labelpond_web.projects.access import Request, reach, visible
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.blinding import blind_verdict
from labelpond_web.reviews.comments import add_comment, reply, subject
from labelpond_web.reviews.forms import CommentForm
from labelpond_web.reviews.models import Comment
from labelpond_web.reviews.services import unfinished_reviews
from labelpond_web.reviews.views.reviews import with_progress
from labelpond_web.runs.models import Run
from labelpond_web.ui.links import link_with
from labelpond_web.viewer.views.cases import chosen

RUNS_SHOWN = 50


def comments(request: Request, run_id: int) -> HttpResponse:
    """Show the threads on the run, or on the `column`, `photo` or `result` that the URL names."""
    is_writing = request.method == "POST"
    run = reach(request.user, Run, Role.REVIEWER if is_writing else Role.VIEWER, pk=run_id)
    ids = (request.GET.get(name, "") for name in ("column", "photo", "result"))
    about = subject(run, *(int(text) if text.isdecimal() else None for text in ids))
    here = run.comments.filter(**about)
    if is_writing:
        form = CommentForm(request.POST)
        if not form.is_valid():
            raise InputError("A comment has 1 to 5,000 characters.")
        text = form.cleaned_data["text"]
        if thread := chosen(request, "thread", here):
            reply(thread, request.user, text, form.point_mm)
        else:
            add_comment(run, request.user, text, point_mm=form.point_mm, **about)
        return redirect(request.path + link_with(request, {"thread": None}))
    request.user.unread_notices.filter(comment__in=here).delete()
    threads = here.filter(thread=None).prefetch_related("author", "replies__author")
    context = {"run": run, "threads": threads, "can_pin": bool(about["result"])}
    return TemplateResponse(request, "reviews/comments.html", context)


def comment(request: Request, comment_id: int) -> HttpResponse:
    """Show a comment among the others on its subject."""
    comment = reach(request.user, Comment, pk=comment_id)
    title, url = _subject_link(comment, request.user)
    context = {"comment": comment, "run": comment.run, "subject": title, "subject_url": url}
    return TemplateResponse(request, "reviews/comment.html", context)


def _subject_link(comment: Comment, user: User) -> tuple[str, str]:
    if verdict := blind_verdict(comment, user):
        return str(verdict.item), verdict.get_absolute_url() + comment.pin
    if comment.result:
        return str(comment.result), comment.result.get_absolute_url() + comment.pin
    if comment.photo:
        is_tagged = comment.photo.pk in Tagging(comment.run).photo_ids
        tagged = reverse("tagged-photo", args=[comment.run_id, comment.photo.pk])
        return str(comment.photo), tagged if is_tagged else comment.photo.get_absolute_url()
    if comment.column is not None:
        tagging = Tagging(comment.run)
        return tagging.prediction.concepts[comment.column], tagging.concept_url(comment.column)
    return str(comment.run), comment.run.get_absolute_url()


def inbox(request: Request) -> HttpResponse:
    user = request.user
    readable = visible(user, Comment)
    ended = visible(user, Run).filter(notices__user=user).select_related("job", "dataset")
    runs = list(ended.order_by("-job__finished")[:RUNS_SHOWN])
    # Assignments are listed below until they are done; a former project's replies cannot be opened.
    user.unread_notices.filter(~Q(comment__in=readable.values("pk")) | Q(comment=None)).delete()
    unread = readable.filter(notices__user=user).select_related("author").order_by("-pk")
    context = {
        "reviews": with_progress(unfinished_reviews(user), user),
        "runs": runs,
        "replies": [(each, _thread_url(each, user)) for each in unread],
    }
    return TemplateResponse(request, "reviews/inbox.html", context)


def _thread_url(comment: Comment, user: User) -> str:
    """Return the page of a thread. A comment on a case opens beside the viewer, at its pin."""
    return _subject_link(comment, user)[1] if comment.result_id else comment.get_absolute_url()
