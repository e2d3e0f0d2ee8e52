"""Makes it harmless to send a form twice, as a double click does.

Django masks its CSRF token anew in every page, so two requests with the same token and fields are
one filling-in of one form. The second waits for the first, and is given its answer. Only redirects
are remembered: a view that acts must redirect, and one that shows a form's errors may run again.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from labelpond_web.ui.models import Submission
from labelpond_web.ui.refusals import refusal

View = Callable[[HttpRequest], HttpResponse]

REMEMBERED_FOR = timedelta(minutes=10)
PATIENCE_SECONDS = 60
STILL_AT_WORK = "This form was sent already, and has not been answered. Reload its page to check."


def answer_repeats(get_response: View) -> View:
    """It stands before the session middleware, so that a repeated sign-in gets its cookie too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        cookie = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        if not (cookie and request.method == "POST" and "csrfmiddlewaretoken" in request.POST):
            return get_response(request)
        browser, digest = _keyed(cookie), _keyed(cookie + _content_of(request))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            submission, is_first = _claim(browser, digest)
            if is_first:
                return _remember(submission, get_response(request))
            if submission.location:
                return _replay(submission)
            time.sleep(0.1)
        return refusal(request, STILL_AT_WORK, status=409)

    return middleware


def forget_old_submissions() -> None:
    old = Submission.objects.filter(time__lt=timezone.now() - REMEMBERED_FOR)
    if old.exists():  # an idle site takes no write lock
        old.delete()


@transaction.atomic
def _claim(browser: str, digest: str) -> tuple[Submission, bool]:
    """Forget what the browser sent before, so that saving A, then B, then A again ends at A."""
    forget_old_submissions()
    Submission.objects.filter(~Q(digest=digest), ~Q(location=""), browser=browser).delete()
    return Submission.objects.get_or_create(digest=digest, defaults={"browser": browser})


def _remember(submission: Submission, response: HttpResponse) -> HttpResponse:
    claimed = Submission.objects.filter(pk=submission.pk)
    if isinstance(response, HttpResponseRedirect):
        claimed.update(location=response.url, cookies=response.cookies.output(header=""))
    else:
        claimed.delete()
    return response


def _replay(submission: Submission) -> HttpResponse:
    response = HttpResponseRedirect(submission.location)
    for cookie in submission.cookies.splitlines():
        response.cookies.load(cookie)
    return response


def _content_of(request: HttpRequest) -> str:
    files = hashlib.sha256()
    for _, uploads in request.FILES.lists():
        for upload in uploads:
            files.update(repr((upload.name, upload.size)).encode())
            for chunk in upload.chunks():
                files.update(chunk)
            upload.seek(0)
    return json.dumps([request.get_full_path(), list(request.POST.lists()), files.hexdigest()])


def _keyed(text: str) -> str:
    """Hash with a key, because a form may hold a password."""
    return salted_hmac("repeats", text, algorithm="sha256").hexdigest()
