"""Visiting every route that the URLconf has, through Django's test client."""

import time
from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.scale.growth import Visit, Visits
from benchmarks.scale.jobs import finish_jobs
from labelpond_web.projects.accounts import create_token
from tests.web.routes import routes, rules

REPEATS = 5
# A test keeps the rules complete.
READABLE = {name for method, name, _ in rules() if method == "GET"}


def urls_for(ids: Mapping[str, object], queries: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Of each route whose parameters are among `ids`: bare, or with each of its query strings."""
    assert set(queries) <= set(routes())
    return {
        name + _shortened(query): reverse(name, kwargs={key: ids[key] for key in keys}) + query
        for name, keys in routes().items()
        if name in READABLE and set(keys) <= set(ids)
        for query in queries.get(name, [""])
    }


def _shortened(query: str) -> str:
    return query and "?" + "&".join(part.partition("=")[0] for part in query[1:].split("&"))


def visit_preview(user: User, **ids: int) -> Visits:
    urls = urls_for(ids, {})
    return visit_all(user, {f"{name}, in preview": urls[name] for name in urls if routes()[name]})


def client_of(user: User) -> Client:
    token = create_token(user, "benchmark")
    client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Bearer {token}")
    client.force_login(user)
    client.get("/")  # loads the base templates
    return client


def visit_all(user: User, urls: Mapping[str, str]) -> Visits:
    """Those that have something to send, once any job that a first visit starts is done."""
    client, visits = client_of(user), {}
    for name, url in urls.items():
        first = _seconds(client, url)
        if finish_jobs():
            first = max(first, _seconds(client, url))
        with CaptureQueriesContext(connection) as queries:
            response = client.get(url)
        if response.status_code == 200:
            count = len(queries)  # the next request clears them
            visits[name] = Visit(count, min(_seconds(client, url) for _ in range(REPEATS)), first)
    return visits


def _seconds(client: Client, url: str) -> float:
    started = time.process_time()
    client.get(url)
    return time.process_time() - started
