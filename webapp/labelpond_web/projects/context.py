"""What every template knows about signing in."""

from django.conf import settings
from django.http import HttpRequest


def provider(request: HttpRequest) -> dict[str, str]:
    """`provider` names the single sign-on provider, and is empty if there is none."""
    return {"provider": settings.OIDC_NAME if settings.OIDC_ISSUER else ""}
