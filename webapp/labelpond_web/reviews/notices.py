"""Telling people of their runs in the Inbox, and of all that they have not seen by email."""

import logging
from collections import defaultdict
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.urls import reverse

from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import ACTIVE, Job, State
from labelpond_web.projects.access import visible
from labelpond_web.projects.models import Project
from labelpond_web.reviews.models import Notice
from labelpond_web.runs.models import Run

UNSEEN_FOR = timedelta(minutes=2)  # whoever is watching a run needs no email about it
STALE_AFTER = timedelta(days=1)
RETRY_AFTER = timedelta(minutes=10)
LINES_PER_EMAIL = 20

logger = logging.getLogger(__name__)


def on_job_ended(job: Job, state: State, **_: object) -> None:
    """Tell a run's launcher. Of a sweep's runs, only failures and the last one are news."""
    run = Run.objects.filter(job=job).first()
    if run is None or run.created_by_id is None or state == State.CANCELLED:
        return
    sweep_goes_on = Run.objects.filter(trial__sweep__trials__run=run, job__state__in=ACTIVE)
    if state == State.FAILED or not sweep_goes_on.exists():
        run.notices.all().delete()
        run.notices.create(user_id=run.created_by_id)


def queue_emails(**_: object) -> None:
    if settings.SENDS_EMAIL and _due().exists():
        lifecycle.start_chore("notices.email")


def send_emails() -> None:
    """Send each person one message. A mail server that is down is tried again later."""
    by_user: dict[User, list[Notice]] = defaultdict(list)
    for notice in _due().select_related("user").order_by("pk"):
        by_user[notice.user].append(notice)
    for user, notices in by_user.items():
        own = Notice.objects.filter(pk__in=[notice.pk for notice in notices])
        if not own.filter(email_due__lte=Now()).update(email_due=Now() + RETRY_AFTER):
            continue  # another worker has taken them
        try:
            _send(user, notices)
        except OSError as error:
            logger.warning("Could not send email: %s", error)
        else:
            own.update(email_due=None)


def _due() -> QuerySet[Notice]:
    waiting = Notice.objects.filter(email_due__lte=Now(), created__gt=Now() - STALE_AFTER)
    return waiting.filter(created__lte=Now() - UNSEEN_FOR, user__is_active=True).exclude(
        user__email=""
    )


def _send(user: User, notices: list[Notice]) -> None:
    """A message names no run, case or comment, since email leaves the server."""
    projects = set(visible(user, Project).values_list("pk", flat=True))
    news = [each for each in notices if each.about_run.dataset.project_id in projects]
    if not news:
        return
    lines = [f"{each.headline}: {settings.PUBLIC_URL}{each.url}" for each in news[:LINES_PER_EMAIL]]
    subject = news[0].headline if len(news) == 1 else f"{len(news):,} things are in your Inbox"
    inbox, account = (settings.PUBLIC_URL + reverse(name) for name in ("inbox", "account"))
    lines += ["", f"Your Inbox: {inbox}", f"To stop these messages, remove your address: {account}"]
    send_mail(f"Labelpond: {subject}", "\n".join(lines), None, [user.email])
