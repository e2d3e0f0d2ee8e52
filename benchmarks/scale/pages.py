"""Visiting every route that the URLconf has, through Django's test client.

These answer a GET but are not timed, since no dataset's size reaches them:

- `setup`, `join` and `reset-password` are forms behind a link that works once;
- `upload-chunk`, `box` and `import-case-preview` give the state of one upload, box or case;
- `download-edit` and `segmentation-model` send one stored file, as `photo` does;
- `api:api-root` is the API library's own, and always answers 404.

Nor are `export-file` and `api:export_dataset`, which are not pages: they write a whole dataset.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.scale.growth import Visit, Visits
from benchmarks.scale.jobs import finish_jobs, spent_seconds
from labelpond_web.comparisons.services.imports import import_masks
from labelpond_web.explore.queries import drop_photo
from labelpond_web.projects.accounts import create_token
from labelpond_web.runs.models import Run
from tests.web.routes import routes, rules

REPEATS = 5
SOUGHT = "a boat"
# A test keeps the rules complete.
READABLE = {name for method, name, _ in rules() if method == "GET"}
READABLE -= {"export-file", "api:export_dataset"}


def urls_for(ids: Mapping[str, object], queries: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Of each route whose parameters are among `ids`: bare, or with each of its query strings."""
    assert set(queries) <= set(routes())
    urls = {
        name + _shortened(query): reverse(name, kwargs={key: ids[key] for key in keys}) + query
        for name, keys in routes().items()
        if name in READABLE and set(keys) <= set(ids)
        for query in queries.get(name, [""])
    }
    if "photo_id" in ids:
        urls |= _prepared_for_photos(Run.objects.get(pk=ids["run_id"]))
    if "result_id" in ids:
        urls |= _prepared_for_scans(Run.objects.get(pk=ids["run_id"]))
    return urls


def _prepared_for_photos(run: Run) -> dict[str, str]:
    """The routes that show nothing until a user has done something."""
    photo = Path(shutil.copy(run.dataset.photos.first().file().path, settings.HOME / "dropped"))
    return {
        "browse?q": reverse("browse", args=[run.dataset_id], query={"q": SOUGHT}),
        "try-photo?photo": reverse(
            "try-photo", args=[run.pk], query={"photo": drop_photo(run, photo, "a").pk}
        ),
        "tagging-file": reverse("tagging-file", args=[run.pk, "tags"]),
    }


def _prepared_for_scans(run: Run) -> dict[str, str]:
    archive, masks = settings.HOME / "masks.zip", reverse("run-masks", args=[run.pk])
    archive.write_bytes(client_of(run.created_by).get(masks).getvalue())
    return {"mask-import": import_masks(run.dataset, archive, "Masks").get_absolute_url()}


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
    started = spent_seconds()
    client.get(url)
    return spent_seconds() - started
