from importlib.metadata import version

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from ninja import NinjaAPI, Swagger

from labelpond.errors import InputError
from labelpond_web.api import (
    bins,
    comments,
    comparisons,
    datasets,
    labels,
    results,
    reviews,
    runs,
    uploads,
)
from labelpond_web.api.auth import PersonalToken
from labelpond_web.deletion.races import has_lost_its_subject
from labelpond_web.projects.access import Request

api = NinjaAPI(
    title="Labelpond",
    version=version("labelpond"),
    description="Make a token under “API tokens” in your account's menu, then choose Authorize.",
    auth=PersonalToken(),
    urls_namespace="api",
    docs=Swagger(settings={"validatorUrl": None}),  # by default it calls another host
)
for part in (labels, datasets, uploads, runs, results, comparisons, reviews, comments, bins):
    api.add_router("", part.router, tags=[part.__name__.rpartition(".")[2]])


@api.exception_handler(InputError)
def refused(request: Request, error: Exception) -> HttpResponse:
    if has_lost_its_subject(request):  # the refusal would give a wrong reason
        return api.create_response(request, {"detail": "Not Found"}, status=404)
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(RequestDataTooBig)
def too_large(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": "The request is too large."}, status=400)


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=403)


DOCS = ("openapi-json", "openapi-view", "api-root")
urls = api.urls
for pattern in urls[0]:
    if isinstance(pattern, URLPattern) and pattern.name not in DOCS:
        login_not_required(pattern.callback)  # the token is checked instead

urlpatterns = [path("api/", urls)]
