"""The one-time link that creates an installation's first account."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.crypto import constant_time_compare

from labelpond_web.projects.accounts import setup_path
from labelpond_web.projects.services import create_project


@login_not_required
@transaction.atomic
def create_owner(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(request.path, setup_path() or ""):
        raise Http404
    owner = User(is_superuser=True)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None, instance=owner)
    if not form.is_valid():
        return TemplateResponse(request, "projects/setup.html", {"form": form})
    form.save()
    login(request, owner)
    return redirect(create_project(owner, "First project"))
