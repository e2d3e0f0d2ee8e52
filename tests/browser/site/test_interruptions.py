"""What a page does when a job changes under it, a sign-in ends or the server goes away."""

from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from labelpond_web.jobs import lifecycle
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.services import start_review
from labelpond_web.runs.services import launch
from tests.browser.actions import PASSWORD

FAILED_REQUEST = ["Failed to load resource", "Response Status Error", "htmx:"]


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def sign_in(page):
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")


def test_a_runs_page_follows_its_job(page, photos, owner):
    run = launch(photos, owner, "patsi-cedd")
    page.goto(run.get_absolute_url())
    heading = page.get_by_role("heading", level=1)
    for button, state in (("Cancel", "Cancelled"), ("Retry", "Queued")):
        click(page, button)
        expect(heading).to_contain_text(state)
    lifecycle.claim("runs", "test")
    expect(heading).to_contain_text("Running")
    expect(page.locator("#trouble")).to_be_hidden()


def test_indexing_and_a_first_download_go_through(page, photos, finished, finish_jobs):
    page.goto(reverse("explore-photo", args=[photos.photos.first().pk]))
    with page.expect_navigation():
        click(page, "Index with DINOv2")
    expect(page.get_by_label("Progress").first).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()

    page.goto("about:blank")
    page.goto(reverse("tagging-file", args=[finished(photos, "frequency").pk, "tags"]))
    with page.expect_download() as download:
        finish_jobs()
    assert download.value.path().read_text("utf-8-sig").startswith("image,")


def test_typed_comments_and_verdicts_are_never_lost(page, photos, finished, owner):
    run = finished(photos, "patsi-cedd")
    first, _ = start_review(run, owner, [owner], "worst", 2).verdicts
    add_comment(run, owner, "A thread", photo=first.item.photo)
    box = page.get_by_role("textbox", name="Comment")
    page.goto(first.get_absolute_url())
    box.fill("Half a thought")
    page.locator("summary", has_text="Reply").click()
    page.get_by_role("textbox", name="Reply").fill("An answer")
    click(page, "Reply")
    expect(page.locator(".thread p").last).to_have_text("An answer")
    expect(box).to_have_value("Half a thought")
    click(page, "Save and go on")
    expect(page.get_by_text("2 of 2")).to_be_visible()

    page.expected += FAILED_REQUEST
    box.fill("After lunch")
    Session.objects.all().delete()
    click(page, "Comment")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page)
    expect(box).to_have_value("After lunch")
    click(page, "Comment")
    expect(page.locator(".thread")).to_contain_text("After lunch")
    expect(box).to_have_value("")

    page.get_by_label("Add tags").fill("kite")
    Session.objects.all().delete()
    click(page, "Save and go on")
    sign_in(page)
    click(page, "Send it as owner")
    expect(page.locator("#items")).to_contain_text("kite")
    texts = [comment.text for comment in run.comments.all()]
    assert texts == ["A thread", "An answer", "Half a thought", "After lunch"]


def test_status_shows_no_figures_while_the_server_is_away(page):
    page.expected += FAILED_REQUEST
    page.goto(reverse("status"))
    for is_offline in (True, False):
        page.context.set_offline(is_offline)
        expect(page.get_by_text("cannot be reached")).to_be_visible(visible=is_offline)
        expect(page.locator("#status")).to_be_visible(visible=not is_offline)
