"""Telling a person, or a page's script, why a request was not carried out."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from labelpond.errors import InputError


def is_from_script(request: HttpRequest) -> bool:
    """Tell a script's request from a person's.

    Browsers send Sec-Fetch-Dest only over HTTPS and to localhost.
    """
    is_fetched = "HX-Request" in request.headers or request.headers.get("Sec-Fetch-Dest") == "empty"
    return is_fetched or not request.accepts("text/html")


def refusal(request: HttpRequest, reason: str, status: int = 400) -> HttpResponse:
    if is_from_script(request):
        return HttpResponse(reason, "text/plain; charset=utf-8", status=status)
    return render(request, "ui/refusal.html", {"reason": reason}, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """Shows a service's InputError that no view caught, in place of a server error."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal(request, str(error)) if isinstance(error, InputError) else None
