"""Background steps."""

from functools import partial
from typing import Any

from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.reviews.notices import send_emails
from labelpond_web.reviews.queues.refitting import start_next_round
from labelpond_web.runs.services import run_of


@step("notices.email", "Sending email")
def email(work: Work) -> None:
    send_emails()


@step("reviews.next-round", "Starting the next review")
def next_round(work: Work, **options: Any) -> Publish:
    return partial(start_next_round, run_of(work), **options)
