"""Signing in, with a limit on guesses."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone

from labelpond_web.projects.keys import digest_of
from labelpond_web.projects.models import LoginAttempt

MINUTES = 15
# One address is stopped early, so that it cannot lock an account's owner out from elsewhere.
MOST_FOR_BOTH, MOST_FOR_EITHER = 5, 50


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        account = digest_of(self.cleaned_data.get("username", "").casefold())
        address = _address(self.request)
        attempts = LoginAttempt.objects
        attempts.filter(time__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
        # Recorded before the password is checked, so that parallel guesses count each other.
        attempt = attempts.create(account=account, address=address)
        by_account, by_address = attempts.filter(account=account), attempts.filter(address=address)
        both = by_account & by_address
        if (
            both.count() > MOST_FOR_BOTH
            or max(by_account.count(), by_address.count()) > MOST_FOR_EITHER
        ):
            attempt.delete()
            raise ValidationError(f"Too many attempts. Try again in {MINUTES} minutes.")
        cleaned = super().clean()
        if self.get_user():
            both.delete()
        return cleaned


def _address(request: HttpRequest) -> str:
    """Return the client's address. Behind a proxy, that is the one which the proxy appended."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]
