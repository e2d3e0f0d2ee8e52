"""A form that arrives after its sign-in has ended, or from a tab older than the sign-in.

Nothing is stored. The form's fields travel in the pages that follow, until the user sends it again.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from pydantic import BaseModel, Field, ValidationError

from labelpond_web.projects.forms import SignInForm
from labelpond_web.ui.refusals import is_from_script, refusal

SIGNED_OUT = "Your sign-in has ended."
STALE = "This page was open before you last signed in, or came from another site."
RELOAD = "Nothing was saved. Reload the page, and try again."


class UnsentForm(BaseModel):
    action: str = Field(pattern=r"^/[^/\\]")  # on this site
    fields: list[tuple[str, str]]

    @classmethod
    def of(cls, request: HttpRequest) -> "UnsentForm | None":
        """Return the request's form, or None if it is another site's or has files or passwords."""
        own = (settings.PUBLIC_URL, request.build_absolute_uri("/").rstrip("/"))
        if request.method != "POST" or (request.headers.get("Origin") or None) not in own:
            return None
        if request.FILES or any("password" in name for name in request.POST):
            return None
        fields = [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name != "csrfmiddlewaretoken"
        ]
        return cls.model_construct(action=request.get_full_path(), fields=fields)

    @classmethod
    def carried_by(cls, request: HttpRequest) -> "UnsentForm | None":
        """Return the unsent form that a sign-in form brings along, if any."""
        try:
            return cls.model_validate_json(request.POST.get("unsent", ""))
        except ValidationError:
            return None


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers:  # or the sign-in page would be swapped into a card
            return refusal(request, SIGNED_OUT, status=401)
        if not is_from_script(request) and (unsent := UnsentForm.of(request)):
            return _ask_to_sign_in(request, unsent)
        return super().handle_no_permission(request, view_func)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a request that failed the CSRF check."""
    is_signed_in = request.user.is_authenticated
    if is_from_script(request):
        if is_signed_in:
            return refusal(request, f"{STALE} {RELOAD}", status=403)
        return refusal(request, SIGNED_OUT, status=401)
    if not (unsent := UnsentForm.of(request)):
        return refusal(request, f"{STALE} {RELOAD}", status=403)
    return offer_to_send(request, unsent) if is_signed_in else _ask_to_sign_in(request, unsent)


def offer_to_send(request: HttpRequest, unsent: UnsentForm) -> HttpResponse:
    return render(request, "projects/unsent.html", {"unsent": unsent})


def _ask_to_sign_in(request: HttpRequest, unsent: UnsentForm) -> HttpResponse:
    context = {"form": SignInForm(request), "unsent": unsent.model_dump_json()}
    return render(request, "projects/login.html", context)
