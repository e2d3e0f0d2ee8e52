"""The OpenID Connect exchange itself.

Authlib checks the state, and the ID token's signature, issuer, audience and nonce.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from joserfc.errors import JoseError
from requests import RequestException

from labelpond.errors import InputError

TIMEOUT_SECONDS = 10

logger = logging.getLogger(__name__)


def redirect_to_provider(request: HttpRequest, way_back: str) -> HttpResponse:
    with _provider() as provider:
        return provider.authorize_redirect(request, way_back)


def verified_claims(request: HttpRequest) -> dict[str, Any]:
    """Return the ID token's claims, for a request that has come back from the provider."""
    with _provider() as provider:
        return provider.authorize_access_token(request)["userinfo"]


@contextmanager
def _provider() -> Iterator[Any]:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        yield _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    except (AuthlibBaseError, JoseError, KeyError, RequestException) as error:
        logger.warning("Single sign-on failed: %r", error)
        raise InputError(f"Signing in with {settings.OIDC_NAME} did not succeed.") from error


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )
