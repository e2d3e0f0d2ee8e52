"""Signing in through an OpenID Connect provider.

An identity is known by its issuer and subject, never by its email address. It gets an account in
two ways: a signed-in user confirms the link, or an invitation lets it make a new one.
"""

import re
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from labelpond.errors import InputError
from labelpond_web.projects import services
from labelpond_web.projects.models import Identity, Invitation
from labelpond_web.ui.links import public_url

# Keys of the session, between leaving for the provider and coming back.
ONWARD, INVITATION, UNLINKED = "sso-onward", "sso-invitation", "sso-unlinked"
NO_ACCOUNT = (
    "No account here is linked to that identity. Open an invitation, or sign in with your "
    "password and link it under Account."
)


@dataclass(frozen=True)
class Claims:
    issuer: str
    subject: str
    name: str
    email: str  # empty unless the provider has verified it

    @classmethod
    def of(cls, token: dict[str, Any]) -> "Claims":
        email = token.get("email") or ""
        name = token.get("preferred_username") or email or token["sub"]
        is_verified = token.get("email_verified") is True
        return cls(token["iss"], token["sub"], name[:150], email[:254] if is_verified else "")


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    # Imported on use, since its libraries would slow every start down.
    from labelpond_web.projects.identity_provider import redirect_to_provider

    onward = request.GET.get("next", "")
    is_own = url_has_allowed_host_and_scheme(onward, allowed_hosts=None)
    request.session[ONWARD] = onward if is_own and onward.startswith("/") else reverse("home")
    invitation = Invitation.valid(request.GET.get("invitation", "")).first()
    request.session[INVITATION] = invitation and invitation.pk
    return redirect_to_provider(request, public_url(request, reverse("sso-finish")))


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    from labelpond_web.projects.identity_provider import verified_claims

    claims = Claims.of(verified_claims(request))
    if request.user.is_authenticated:
        request.session[UNLINKED] = asdict(claims)
        return redirect("account")
    invitations = Invitation.valid().filter(pk=request.session.pop(INVITATION, None))
    with transaction.atomic():
        invitation = invitations.first()
        user = _account_for(claims, is_welcome=bool(invitation) or settings.OIDC_ADMITS_ANYONE)
        if invitation:
            services.join(invitation, user)
    onward = request.session.pop(ONWARD, "home")
    login(request, user)
    return redirect(invitation.project if invitation else onward)


def link(request: HttpRequest, user: User) -> None:
    """Link the identity that the signed-in user has just shown, now that they have confirmed it."""
    if not (shown := request.session.pop(UNLINKED, None)):
        raise InputError("Sign in with the provider first.")
    claims = Claims(**shown)
    identity, _ = Identity.objects.get_or_create(
        issuer=claims.issuer, subject=claims.subject, defaults={"user": user, "name": claims.name}
    )
    if identity.user != user:
        raise InputError("That identity is linked to another account.")
    messages.success(request, f"You can now sign in as {claims.name}.")


def _account_for(claims: Claims, is_welcome: bool) -> User:
    known = Identity.objects.filter(issuer=claims.issuer, subject=claims.subject).first()
    if known and not known.user.is_active:
        raise PermissionDenied("This account has been disabled.")
    if known:
        return known.user
    # The first account is the administrator's, and is made only through the set-up link.
    if not is_welcome or not User.objects.exists():
        raise PermissionDenied(NO_ACCOUNT)
    user = User.objects.create_user(_unused_name(claims.name), claims.email)
    user.identities.create(issuer=claims.issuer, subject=claims.subject, name=claims.name)
    return user


def _unused_name(wanted: str) -> str:
    base = re.sub(r"[^\w.+-]", "", wanted.partition("@")[0], flags=re.ASCII)[:140] or "user"
    names = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
