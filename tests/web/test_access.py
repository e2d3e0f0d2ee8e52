"""Every page and API route, as each role, an outsider and an anonymous visitor."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from labelpond_web.projects.models import Role
from tests.web.routes import ACCOUNT, ADMINISTRATOR, PUBLIC, routes, rules
from tests.web.world import MARKUP, build_world, marked_photos, marked_scans

METHODS = ("GET", "POST", "PUT", "DELETE")
# These look something up that the request does not name.
NOT_FOUND_WHEN_ALLOWED = {
    "reassign",
    "delete-patient",
    "delete-visit",
    "import-picture",
    "import-key",
    "api:api-root",
}
INLINE_CODE = re.compile(r"<script(?![^>]*(src=|application/json))|<[^>\"]+ on[a-z]+=")


def test_every_route_has_a_rule():
    assert {name for _, name, _ in rules()} == set(routes())


@pytest.fixture
def cast(owner, member):
    members = {role: member(role) for role in (Role.VIEWER, Role.REVIEWER, Role.EDITOR)}
    return {Role.OWNER: owner, **members, None: User.objects.create_user("outsider")}


@pytest.fixture
def world(cast, imported, finished, finish_jobs, scenes, phantoms, zip_of, tmp_path):
    photos = imported(marked_photos(scenes, tmp_path / "photos"), "photos")
    scans = imported(marked_scans(phantoms, tmp_path / "scans"), "scans")
    archive = zip_of(tmp_path / "scans")
    return build_world(photos, scans, list(cast.values()), finished, finish_jobs, archive)


def visit(world, method, name, user, *, signed_in=True):
    """Whatever the request changes in the database is undone."""
    client, url = Client(raise_request_exception=False), world.url(name, user)
    with transaction.atomic():
        if signed_in:
            client.force_login(user)
            client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.tokens[user]}"
        if name.startswith("api:") and method != "GET":
            response = getattr(client, method.lower())(url, world.body(name), "application/json")
        else:
            response = client.generic(method, url)
        transaction.set_rollback(True)
    return response


def faults_in_access(world, cast):
    for method, name, who in rules():
        status = (anonymous := visit(world, method, name, cast[None], signed_in=False)).status_code
        is_turned_away = status == 401 or anonymous.get("Location", "").startswith("/login/?next")
        if is_turned_away == (who == PUBLIC):
            yield method, name, "anonymous", status
        for role, user in cast.items() if who != PUBLIC else ():
            status = visit(world, method, name, user).status_code
            if status not in expected_statuses(name, who, role):
                yield method, name, user.username, status


def expected_statuses(name, who, role):
    if who == ADMINISTRATOR or (who != ACCOUNT and role and role < who):
        return {403}
    if who != ACCOUNT and role is None:
        return {404}
    return {200, 202, 204, 302, 400} | ({404} if name in NOT_FOUND_WHEN_ALLOWED else set())


def faults_in_other_methods(world, outsider):
    """A method that has no rule must not let an outsider in either."""
    for name in {name for _, name, who in rules() if isinstance(who, Role)}:
        for method in METHODS:
            if (status := visit(world, method, name, outsider).status_code) not in (404, 405):
                yield method, name, "outsider", status


def faults_in_pages(world, owner):
    pages_with_markup = 0
    for name in (name for method, name, _ in rules() if method == "GET"):
        response = visit(world, "GET", name, owner)
        if response.streaming or "html" not in response.get("Content-Type", ""):
            continue
        pages_with_markup += "&lt;img src=x" in response.text
        if MARKUP in response.text:
            yield name, "markup is not escaped"
        if "attachment" not in response.get("Content-Disposition", ""):
            policy = response["Content-Security-Policy"]
            if (
                INLINE_CODE.search(response.text)
                or "script-src" in policy
                or "'self'" not in policy
            ):
                yield name, "allows or has inline script"
        for table in set(re.findall(r"export=([\w-]+)\.csv", response.text)):
            client = Client()
            client.force_login(owner)
            url = world.url(name, owner)
            exported = client.get(f"{url}{'&' if '?' in url else '?'}export={table}.csv").text
            if re.search(r'(^|[,\n])"?=<img', exported):
                yield name, f"{table} exports a formula"
    assert pages_with_markup > 40


def test_access_follows_roles_and_users_text_stays_text(world, cast):
    faults = [
        *faults_in_access(world, cast),
        *faults_in_other_methods(world, cast[None]),
        *faults_in_pages(world, cast[Role.OWNER]),
    ]
    assert not faults, "\n".join(map(str, faults))
