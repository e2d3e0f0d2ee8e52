"""Background steps."""

from labelpond_web.jobs.work import Work, step
from labelpond_web.reviews.notices import send_emails


@step("notices.email", "Sending email")
def email(work: Work) -> None:
    send_emails()
