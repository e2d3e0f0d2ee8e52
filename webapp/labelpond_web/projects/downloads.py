"""A personal token can fetch whatever a project's pages offer, at the same addresses."""

from collections.abc import Callable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from labelpond_web.projects.accounts import user_with_token


def token_of(request: HttpRequest) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class TokenDownloadMiddleware(MiddlewareMixin):
    """It only reads, and only at addresses that name something, which an account's pages do not."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: object, named: Mapping[str, Any]
    ) -> HttpResponse | None:
        is_private = getattr(view, "login_required", True)
        if not (token_of(request) and request.method in ("GET", "HEAD") and named and is_private):
            return None
        if user := user_with_token(token_of(request)):
            request.user = user
        elif not request.user.is_authenticated:  # a proxy in front may add a token of its own
            return HttpResponse("This token is not valid.", "text/plain", status=401)
        return None
