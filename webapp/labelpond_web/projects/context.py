"""What every template knows about signing in."""

from django.conf import settings
from django.http import HttpRequest


def provider(request: HttpRequest) -> dict[str, str]:
    """Give templates `provider`, the single sign-on provider's name, or "" if there is none."""
    return {"provider": settings.OIDC_NAME if settings.OIDC_ISSUER else ""}
