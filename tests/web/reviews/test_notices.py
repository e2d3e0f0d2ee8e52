import socket
from datetime import timedelta

import pytest
from django.urls import reverse

from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.jobs.sweep import sweep
from labelpond_web.projects.models import Role
from labelpond_web.reviews import notices
from labelpond_web.reviews.models import Notice
from labelpond_web.reviews.services import start_review
from labelpond_web.runs.services import launch


@pytest.fixture
def send(settings, owner, signed_in, monkeypatch, finish_jobs):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "http://localhost"
    monkeypatch.setattr(notices, "UNSEEN_FOR", timedelta(seconds=-1))
    signed_in.post(reverse("account"), {"email": "owner@example.org"})

    def after_a_sweep():
        sweep()
        finish_jobs()

    return after_a_sweep


def test_a_finished_and_a_failed_run_reach_the_inbox_once(photos, owner, signed_in, finish_jobs):
    launch(photos, owner, "frequency", name="Works")
    launch(photos, owner, "frequency", name="Breaks").job.tasks.update(step="gone")
    finish_jobs()
    assert {each.headline for each in owner.unread_notices.all()} == {
        "A run has finished",
        "A run has failed",
    }
    inbox = signed_in.get(reverse("inbox")).text
    assert "Works" in inbox
    assert "Breaks" in inbox
    assert "Works" not in signed_in.get(reverse("inbox")).text


def test_a_sweep_is_one_piece_of_news(photos, owner, finish_jobs):
    start_sweep(photos, owner, ["frequency"], {"tags": ["1", "2", "3"]})
    finish_jobs()
    assert owner.unread_notices.count() == 1


def test_what_is_unseen_is_emailed_once_and_names_nothing(
    send, photos, finished, owner, member, signed_in, mailoutbox
):
    seen, unseen = finished(photos, "frequency"), finished(photos, "frequency")
    signed_in.get(reverse("run-reviews", args=[seen.pk]))
    review = start_review(unseen, owner, [owner, member(Role.REVIEWER)], "random", 2, name="Secret")
    send()
    send()
    [message] = mailoutbox
    assert message.to == ["owner@example.org"]
    links = [f"http://localhost{each.get_absolute_url()}" for each in (unseen, review, seen)]
    assert [link in message.body for link in links] == [True, True, False]
    assert "Secret" not in message.subject + message.body


def test_a_mail_server_that_is_down_is_tried_again(send, photos, finished, settings, mailoutbox):
    finished(photos, "frequency")
    working = settings.EMAIL_BACKEND
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        send()
    settings.EMAIL_BACKEND = working
    notice = Notice.objects.get()
    Notice.objects.update(email_due=notice.email_due - notices.RETRY_AFTER)
    send()
    assert [message.subject for message in mailoutbox] == ["Labelpond: A run has finished"]
