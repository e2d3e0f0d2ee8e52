from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone

from labelpond_web.projects.keys import digest_of
from labelpond_web.projects.models import LoginAttempt, Project, Role, Token

LOCKOUT_MINUTES = 15
# One address is stopped early, so that it cannot lock an account's owner out from elsewhere.
MOST_ATTEMPTS_PER_PAIR = 5  # of an account and an address
MOST_ATTEMPTS = 50  # for either alone


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.REVIEWER
    )


class EmailForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["email"]
        help_texts = {
            "email": "What you have not seen in your Inbox is sent here, if you give one."
        }


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "What it is for"}


class SignInForm(AuthenticationForm):
    """This form limits the guesses at a password."""

    def clean(self) -> dict[str, Any]:
        assert self.request
        account = digest_of(self.cleaned_data.get("username", "").casefold())
        address = _address(self.request)
        attempts = LoginAttempt.objects
        attempts.filter(time__lt=timezone.now() - timedelta(minutes=LOCKOUT_MINUTES)).delete()
        # Recorded before the password is checked, so that parallel guesses count each other.
        attempt = attempts.create(account=account, address=address)
        by_account, by_address = attempts.filter(account=account), attempts.filter(address=address)
        both = by_account & by_address
        either = max(by_account.count(), by_address.count())
        if both.count() > MOST_ATTEMPTS_PER_PAIR or either > MOST_ATTEMPTS:
            attempt.delete()
            raise ValidationError(f"Too many attempts. Try again in {LOCKOUT_MINUTES} minutes.")
        cleaned = super().clean()
        if self.get_user():
            both.delete()
        return cleaned


def _address(request: HttpRequest) -> str:
    """Return the client's address. Behind a proxy, that is the one which the proxy appended."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]
