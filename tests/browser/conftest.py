import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.actions import sign_up
from tests.servers import serving, team_environment

PATIENCE_MS = 120_000  # a first run compiles its numba code
expect.set_options(timeout=PATIENCE_MS)

# Playwright is quicker than any user, and would otherwise act before a page's scripts have run.
HIDE_UNTIL_LOADED = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { visibility: hidden }");
    document.adoptedStyleSheets = [sheet];
    addEventListener("load", () => sheet.replaceSync(""));
}"""


@pytest.fixture
def browser():
    names = (
        os.environ.get("LABELPOND_TEST_BROWSER", "chromium"),
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH, or LABELPOND_TEST_BROWSER")
    # Not shared between tests: while Playwright runs, Django refuses to use the database.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def server(request, tmp_path):
    """The embedded deployment, or the team's when parametrized indirectly with "team"."""
    is_team = getattr(request, "param", None) == "team"
    with serving(tmp_path, team_environment() if is_team else {}) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def new_page(browser, server):
    """Opens a page with no cookies.

    A console error, an outside request or a dialog fails the test, unless the test has put the
    start of its text in `page.expected`. An expected dialog is accepted.
    """
    faults = []

    def is_outside(url):
        return not url.startswith((server.url, "data:", "blob:"))

    def open_page():
        page = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 900})
        page.add_init_script(HIDE_UNTIL_LOADED)
        page.set_default_timeout(PATIENCE_MS)
        page.expected = []

        def note(text):
            if not text.startswith(tuple(page.expected)):
                faults.append(f"{page.url}: {text}")

        page.on("console", lambda message: message.type == "error" and note(message.text))
        page.on("dialog", lambda dialog: note(dialog.message or dialog.type) or dialog.accept())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: is_outside(request.url) and faults.append(request.url))
        return page

    yield open_page
    assert not faults


@pytest.fixture
def page(new_page, server):
    """The owner, just signed up, on the empty first project."""
    page = new_page()
    sign_up(page, server.setup_link, "owner")
    return page
