"""A browser on the site in this process, so that a test decides when jobs run."""

from types import SimpleNamespace

import pytest

from tests.browser.actions import PASSWORD
from tests.web.conftest import *  # noqa: F403  (its fixtures)

NO_CHARTS = "window.Plotly = { newPlot: () => new Promise(() => {}) }"


@pytest.fixture
def server(live_server, monkeypatch):
    # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    return SimpleNamespace(url=live_server.url)


@pytest.fixture
def page(new_page, server, client, owner, settings):
    """The owner, signed in. Charts are not drawn, which takes most of a page's time."""
    owner.set_password(PASSWORD)
    owner.save()
    client.force_login(owner)
    name = settings.SESSION_COOKIE_NAME
    page = new_page()
    page.context.add_cookies(
        [{"name": name, "value": client.cookies[name].value, "url": server.url}]
    )
    page.route(
        "**/plotly.min.js",
        lambda route: route.fulfill(body=NO_CHARTS, content_type="text/javascript"),
    )
    yield page
    page.goto("about:blank")  # nothing may poll while the database is emptied
