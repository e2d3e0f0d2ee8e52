import os
import signal
import time
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.browser.actions import compare_all, expect_charts, launch, upload


@pytest.mark.parametrize("server", ["embedded", "team"], indirect=True)
def test_from_upload_to_comparison(page, scenes, phantoms, zip_of):
    upload(page, zip_of(scenes), "photos")
    launch(page, "patsi-cedd", k=1)
    launch(page, "patsi-cedd", k=7)
    expect_charts(page)
    page.get_by_label("Filter concepts").fill("sea")
    expect(page.locator("#concepts tbody tr")).to_have_count(1)
    page.locator("#concepts").get_by_role("link", name="sea").click()
    expect(page.get_by_role("heading", name="False alarms")).to_be_visible()
    expect_charts(page)
    page.locator(".photos a").first.click()
    expect(page.get_by_text("#7 · distance")).to_contain_text("weight 0.14")
    compare_all(page)
    expect(page.locator("#concepts")).to_contain_text("patsi-cedd k=7")
    expect_charts(page)

    upload(page, zip_of(phantoms), "scans")
    launch(page, "paper")
    launch(page, "tumour")
    expect_charts(page)
    page.locator("#cases").get_by_role("link", name="phantom_01").click()
    expect(page.get_by_role("heading", name="Histogram and fitted classes")).to_be_visible()
    expect_charts(page)
    compare_all(page)
    expect(page.locator("#cases")).to_contain_text("phantom_02")


def test_the_demo_has_finished_runs_of_both_kinds(page):
    page.get_by_role("button", name="Load demo").click()
    project = page.url
    for name in ("Drawn scenes", "Brain phantoms"):
        page.goto(project)
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Synthetic")
        expect(page.locator("#runs .badge.done")).to_have_count(2)


def test_ctrl_c_stops_everything(server):
    assert urllib.request.urlopen(f"{server.url}/healthz").read() == b"ok"
    os.killpg(server.process.pid, signal.SIGINT)
    assert server.process.wait(30) == 0
    for _ in range(100):
        try:
            os.killpg(server.process.pid, 0)
        except ProcessLookupError:
            return
        time.sleep(0.1)
    pytest.fail("A process outlived the server.")
