"""View state lives in the URL, so that any view is a link."""

from django.conf import settings
from django.http import HttpRequest


def link_with(request: HttpRequest, changes: dict[str, object]) -> str:
    """Return this page's query string with some parameters changed. None removes one."""
    query = request.GET.copy()
    for key, value in changes.items():
        query.pop(key, None)
        if value is not None:
            query[key] = str(value)
    return f"?{query.urlencode()}"


def public_url(request: HttpRequest, path: str) -> str:
    """Return a link to hand to someone else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
