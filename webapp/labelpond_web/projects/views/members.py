"""A project's members, and the links that invite more."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from labelpond_web.projects import services
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.forms import RoleForm
from labelpond_web.projects.keys import digest_of, new_receipt, secret_for
from labelpond_web.projects.models import Invitation, Membership, Project, Role
from labelpond_web.ui.links import public_url


def members(request: Request, project_id: int) -> HttpResponse:
    needs = Role.OWNER if request.method == "POST" else Role.VIEWER
    project = reach(request.user, Project, needs, pk=project_id)
    form, link = RoleForm(request.POST or None), None
    if form.is_valid():
        receipt = new_receipt()
        services.invite(
            project, request.user, form.cleaned_data["role"], secret_for(request, receipt)
        )
        return redirect(reverse("members", args=[project.pk], query={"new": receipt}))
    secret = secret_for(request, request.GET.get("new", ""))
    if project.invitations.filter(digest=digest_of(secret)).exists():
        link = public_url(request, reverse("join", args=[secret]))
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "invitations": project.invitations.filter(expires__gt=Now()).select_related("created_by"),
        "roles": Role.choices,
        "form": form,
        "link": link,
    }
    return TemplateResponse(request, "projects/members.html", context)


@require_POST
def change_member(request: Request, membership_id: int) -> HttpResponse:
    membership = reach(request.user, Membership, Role.OWNER, pk=membership_id)
    form = RoleForm(request.POST)
    if "remove" in request.POST:
        services.change_role(membership, request.user, None)
        if membership.user == request.user:
            return redirect("home")
    elif form.is_valid():
        services.change_role(membership, request.user, form.cleaned_data["role"])
        messages.success(request, f"Saved the role of {membership.user}.")
    return redirect("members", membership.project_id)


@require_POST
def revoke_invitation(request: Request, invitation_id: int) -> HttpResponse:
    invitation = reach(request.user, Invitation, Role.OWNER, pk=invitation_id)
    invitation.delete()
    return redirect("members", invitation.project_id)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = get_object_or_404(Invitation.valid(secret))
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if request.method == "POST" and request.user.is_authenticated:
        role = invitation.get_role_display().lower()
        if services.join(invitation, request.user):
            messages.success(request, f"You now have the {role} role in this project.")
        else:
            messages.info(request, f"You had the {role} role or a higher one. The link is unused.")
    elif form.is_valid():
        with transaction.atomic():
            services.join(invitation, form.save())
        login(request, form.instance)
    else:
        context = {"invitation": invitation, "form": form, "secret": secret}
        return TemplateResponse(request, "projects/join.html", context)
    return redirect(invitation.project)
