"""Two accounts, from a sweep to a signed-off export, with every page checked for accessibility."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.actions import check, click, expect_charts, open_dataset, sign_up, upload

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def team(page, new_page):
    """The owner in the light theme, and an invited reviewer in the dark one, on tablets."""
    reviewer = new_page()
    reviewer.emulate_media(color_scheme="dark")
    for each in (page, reviewer):
        each.set_viewport_size({"width": 820, "height": 1180})
    click(page, "Members")
    click(page, "Make a link", "button")
    check(page)
    sign_up(reviewer, page.locator("pre").inner_text(), "reviewer")
    return page, reviewer


def sweep_and_compare(page, preset, setting, values):
    click(page, "Start a sweep")
    page.locator(f"[name=preset][value={preset}]").check()
    expect(page.locator(".htmx-request")).to_have_count(0)
    for other in page.locator(f"[name=preset]:checked:not([value={preset}])").all():
        other.uncheck()
    expect(page.locator(".htmx-request")).to_have_count(0)
    page.get_by_label(setting, exact=True).fill(values)
    expect(page.locator("#preview")).to_contain_text("This makes 2 runs")
    check(page)
    click(page, "Launch the sweep", "button")
    expect(page.get_by_role("link", name="Compare the best 2")).to_be_visible()
    check(page)
    click(page, "Compare the best 2")
    expect_charts(page)
    check(page)


def start_review(owner, reviewer):
    """Of one item, for both. Returns the run's address; both end on the item."""
    open_dataset(owner)
    check(owner)
    owner.locator("#runs tbody a").first.click()
    expect_charts(owner)
    check(owner)
    run = owner.url
    click(owner, "Start a review")
    owner.get_by_label("Queue").select_option("random")
    owner.get_by_label("At most").fill("1")
    owner.get_by_label("reviewer", exact=True).check()
    owner.get_by_label("Blind").check()
    click(owner, "Start the review", "button")
    click(reviewer, "Inbox")
    check(reviewer)
    click(reviewer, "A random sample")
    for page in (owner, reviewer):
        click(page, "Review the next item")
        check(page)
    return run


def comment(page, text):
    page.get_by_role("textbox", name="Comment").fill(text)
    click(page, "Comment", "button")
    expect(page.locator(".thread")).to_contain_text(text)


def correct_sign_and_export(owner, reviewer, run):
    reviewer.goto(run)
    click(reviewer, "Sign off", "button")
    expect(reviewer.get_by_text("Signed", exact=True)).to_be_visible()
    owner.reload()
    expect(owner.get_by_text("Reviewers agree on")).to_be_visible()
    check(owner)
    click(owner, "Preview the corrections")
    check(owner)
    click(owner, "Make a new version", "button")
    expect(owner.get_by_text("Version 2 has the corrections")).to_be_visible()

    owner.goto(run)
    expect(owner.get_by_text("Lapsed")).to_be_visible()
    click(owner, "Rescore on the latest", "button")
    expect(owner.get_by_role("heading", level=1)).to_contain_text("Done")
    click(owner, "Sign off", "button")
    expect(owner.get_by_text("Signed", exact=True)).to_be_visible()
    owner.get_by_text("More", exact=True).click()
    with owner.expect_download() as report:
        click(owner, "Download a report")
    return report.value.path().read_text()


def test_photos(team, scenes, zip_of):
    owner, reviewer = team
    upload(owner, zip_of(scenes), "photos")
    sweep_and_compare(owner, "patsi-cedd", "k", "1; 7")
    run = start_review(owner, reviewer)
    comment(reviewer, MARKUP)
    reviewer.get_by_role("heading", level=1).click()
    for page in team:
        page.keyboard.press("a")
        page.keyboard.type(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#items")).to_contain_text(MARKUP)
    assert "Labelpond" in correct_sign_and_export(owner, reviewer, run)


def test_scans(team, phantoms, zip_of):
    owner, reviewer = team
    upload(owner, zip_of(phantoms), "scans")
    sweep_and_compare(owner, "paper", "bins", "64; 128")
    run = start_review(owner, reviewer)
    expect(reviewer.locator("[data-readout]")).to_contain_text("mm (RAS)")
    reviewer.locator("#comments > form").get_by_label("Pin to the crosshair").check()
    comment(reviewer, "Far too large.")
    pinned = reviewer.locator("[data-readout]").inner_text()
    reviewer.locator("canvas").first.press("PageUp")
    expect(reviewer.locator("[data-readout]")).not_to_have_text(pinned)
    click(reviewer, "Go to the pin")
    expect(reviewer.locator("[data-readout]")).to_have_text(pinned)
    axial = reviewer.locator("canvas").first
    axial.focus()
    reviewer.keyboard.press("x")
    corners = [{"x": 30, "y": 50}, {"x": 125, "y": 200}]
    axial.drag_to(axial, source_position=corners[0], target_position=corners[1])
    expect(reviewer.get_by_role("button", name="Undo")).to_be_enabled()
    reviewer.keyboard.press("n")
    axial.click(position={"x": 190, "y": 120})
    reviewer.keyboard.press("s")
    expect(reviewer.get_by_role("button", name="Accept the edit")).to_be_visible()
    reviewer.keyboard.press("a")
    expect(reviewer.locator("#items")).to_contain_text("accept their edit")
    owner.keyboard.press("e")
    expect(owner.locator("#items")).to_contain_text("needs edit")
    assert "research use only" in correct_sign_and_export(owner, reviewer, run).lower()


def test_the_documented_script_goes_from_upload_to_results(page, server, scenes, zip_of):
    page.goto("/account/tokens/")
    page.get_by_label("What it is for").fill("script")
    click(page, "Make a token", "button")
    docs = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    script = re.search(r"```python\n(import json.*?)```", docs, re.DOTALL)[1]
    command = [sys.executable, "-c", script, server.url, zip_of(scenes), "classic"]
    token = {"LABELPOND_TOKEN": page.locator("pre").inner_text()}
    assert json.loads(subprocess.check_output(command, env=token))["map"] > 0.5
    page.goto("/api/docs")
    expect(page.get_by_text("Launch Run")).to_be_visible()
