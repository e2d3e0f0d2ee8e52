"""Shows a service's InputError that no view caught, in place of a server error."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from labelpond.errors import InputError


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError):
            return None
        if not request.accepts("text/html") or request.headers.get("Sec-Fetch-Dest") == "empty":
            return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)  # to a script
        return render(request, "ui/refusal.html", {"reason": str(error)}, status=400)
