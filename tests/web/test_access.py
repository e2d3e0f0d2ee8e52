"""Every route, as an anonymous visitor and as an outsider."""

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

PUBLIC = {"health", "login", "logout", "setup"}
FOR_ANY_ACCOUNT = {"home", "new-project"}


def routes(resolver):
    for entry in resolver.url_patterns:
        yield from routes(entry) if isinstance(entry, URLResolver) else [entry]


def test_everything_needs_a_login_and_membership(client, owner, photos, scans, finished):
    run, case = finished(photos, "patsi-cedd"), finished(scans, "paper").cases.first()
    tagged = photos.current.photo_labels
    values = {
        "project_id": photos.project_id,
        "dataset_id": photos.pk,
        "run_id": run.pk,
        "job_id": run.job_id,
        "photo_id": tagged.photo_ids[tagged.labels.split.argmax()],
        "result_id": case.pk,
        "column": 0,
        "index": 0,
    }
    outsider = User.objects.create_user("outsider")
    for route in routes(get_resolver()):
        if route.name in PUBLIC:
            continue
        url = reverse(route.name, kwargs={name: values[name] for name in route.pattern.converters})
        client.logout()
        assert client.get(url).url.startswith("/login/"), url
        client.force_login(owner)
        status = client.get(url).status_code
        assert status in (200, 302, 405), url
        if route.name not in FOR_ANY_ACCOUNT:
            client.force_login(outsider)
            assert (client.post if status == 405 else client.get)(url).status_code == 404, url
