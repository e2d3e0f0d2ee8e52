"""Chromium on this process's own site, for pages whose data was made up in place."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from django.conf import settings
from django.test import Client
from django.test.testcases import LiveServerThread
from playwright.sync_api import Page, sync_playwright


@contextmanager
def page_for(client: Client) -> Iterator[Page]:
    """Give a tab that is signed in as the client is."""
    server = LiveServerThread("localhost", lambda handler: handler)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    site, name = f"http://localhost:{server.port}", settings.SESSION_COOKIE_NAME
    with sync_playwright() as playwright:
        path = shutil.which(os.environ.get("LABELPOND_TEST_BROWSER", "chromium"))
        page = playwright.chromium.launch(executable_path=path).new_page(base_url=site)
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": site}])
        yield page
    server.terminate()


def family_seconds() -> float:
    """Give the CPU time so far, of this process and of the browser."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))
