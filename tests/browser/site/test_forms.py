"""Every form of every page: sent untouched, sent twice at once, and with its menus changed.

Pages come from `tests/web/routes.py` and forms from the pages, so a new one is walked unasked.
"""

import os
import re
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.urls import resolve

from labelpond_web.projects.models import Role
from labelpond_web.projects.services import create_project
from tests.web.routes import rules
from tests.web.test_access import cast, world  # noqa: F401  (fixtures)

FORMS = "form:not([hx-get], [method=dialog], [data-upload]), button[hx-post]"
UNCOUNTED = {"ui.Submission", "projects.LoginAttempt"}  # each wrong password counts
IS_LOADED = "() => window.htmx && !document.querySelector('[hx-trigger=load]:empty')"


class Snapshot:
    """The database, the files and the browser's cookies, to go back to after a form has acted."""

    def __init__(self, home, context):
        self.home, self.files, self.context = home, home.with_name("snapshot"), context
        shutil.copytree(home, self.files, copy_function=os.link)
        self.rows, self.cookies = sqlite3.connect(":memory:"), context.cookies()
        connection.connection.backup(self.rows)
        self.plans = self.read_plans()

    def read_plans(self):
        """Of the files, a request changes only those of an import that is in its preview."""
        return {path: path.read_bytes() for path in self.home.rglob("*.json")}

    def restore(self):
        self.rows.backup(connection.connection)
        if self.read_plans() != self.plans:
            shutil.rmtree(self.home)
            shutil.copytree(self.files, self.home, copy_function=os.link)
        self.context.add_cookies(self.cookies)


def row_counts():
    models = (model for model in apps.get_models() if model._meta.label not in UNCOUNTED)
    return {model._meta.label: model._base_manager.count() for model in models}


class Walker:
    def __init__(self, page, snapshot):
        self.page, self.snapshot = page, snapshot
        self.faults, self.walked, self.place = [], set(), ""
        # What a page is still fetching may vanish when the snapshot is restored.
        page.expected += ["Failed to load resource", "Response Status Error"]
        page.on("response", lambda answer: answer.status >= 500 and self.fault(answer.url))
        page.route("**/layers/**", lambda route: None)  # drawing scans takes long, and has no form
        page.set_default_timeout(30_000)
        page.add_init_script(path=Path(__file__).with_name("forms.js"))

    def fault(self, what):
        self.faults.append(f"{self.place}: {what}")

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_function(IS_LOADED)

    def walk(self, url):
        self.open(url)
        forms, is_open = self.page.locator(FORMS), True
        for index, facts in enumerate(forms.evaluate_all("(forms) => forms.map(walk.describe)")):
            route = resolve(facts["path"]).url_name
            names = frozenset(re.sub(r"\d+", "", name) for name in facts["names"])
            if not facts["canBeSent"] or (route, facts["method"], names) in self.walked:
                continue
            self.walked.add((route, facts["method"], names))
            self.place = f"{route} on {url}"
            print(self.place, flush=True)  # for when a step times out
            if not is_open:
                self.open(url)
            self.try_form(url, forms.nth(index), facts)
            is_open = False

    def try_form(self, url, form, facts):
        if blocking := form.evaluate("(form) => walk.fill(form)"):
            self.fault(f"cannot be sent untouched, because of {blocking}")
            return
        if facts["method"] == "post":
            self.send_twice(form)
        self.press(form)
        self.snapshot.restore()
        for name, first, other in facts["menus"]:
            self.open(url)
            # Where the menu shows what was saved, it must be able to go back.
            is_saved = self.send_choice(url, form, name, other) == other
            if is_saved and self.send_choice(url, form, name, first) == other:
                self.fault(f"{name} cannot go back to {first!r}")
            self.snapshot.restore()

    def send_twice(self, form):
        counts = []
        for times in (1, 2):
            form.evaluate("(form, times) => walk.send(form, times)", times)
            counts.append(row_counts())
            self.snapshot.restore()
        if twice := {name for name, count in counts[0].items() if counts[1][name] != count}:
            self.fault(f"acts twice on {twice}")

    def press(self, form):
        def is_answer(answer):
            asked = answer.request
            is_sent = (
                asked.is_navigation_request() or asked.redirected_from or asked.method == "POST"
            )
            return is_sent and answer.status != 302

        with self.page.expect_response(is_answer) as answered:
            form.evaluate("(form) => walk.press(form)")
        answer = answered.value
        if answer.status > 400:  # a refusal with its reason is a fair answer to an untouched form
            self.fault(f"is answered with {answer.status}")
        is_page = answer.request.is_navigation_request() or "hx-refresh" in answer.headers
        if is_page and "content-disposition" not in answer.headers:
            self.page.wait_for_function("() => !window.wasPressed")
            self.page.wait_for_load_state()

    def send_choice(self, url, form, name, value):
        """Return what the menu shows when its page is opened afterwards, if it is still there."""
        if not form.evaluate("(form, choice) => walk.choose(form, ...choice)", [name, value]):
            return None
        form.evaluate("(form) => walk.fill(form)")
        self.press(form)
        self.open(url)
        menu = form.locator(f'select[name="{name}"]')
        return menu.first.input_value() if menu.count() else None


def pages_with_forms(of_photos, user, client):
    """Each page's address, for photos and for scans."""
    of_scans = replace(of_photos, ids=of_photos.ids | of_photos.of_scans)
    for name in (name for method, name, _ in rules() if method == "GET" and ":" not in name):
        for url in dict.fromkeys(each.url(name, user) for each in (of_photos, of_scans)):
            answer = client.get(url)
            if answer.status_code != 200 or answer.streaming or "Content-Disposition" in answer:
                continue
            if re.search(rb"<main.*(<form|hx-)", answer.content, re.DOTALL):
                yield url


def test_every_form(page, world, cast, client, home):  # noqa: F811
    if connection.vendor != "sqlite":
        pytest.skip("goes back to a snapshot of an SQLite database")
    urls = list(pages_with_forms(world, cast[Role.OWNER], client))
    urls.append(create_project(cast[Role.OWNER], "Empty").get_absolute_url())  # offers the demo
    page.goto("/")  # for its cookies
    walker = Walker(page, Snapshot(home, page.context))
    for url in urls:
        walker.walk(url)
    assert not walker.faults, "\n".join(walker.faults)
    posted = {route for route, method, _ in walker.walked if method == "post"}
    assert posted > {"launch", "import", "tokens", "members", "comments", "verdict", "load-demo"}
