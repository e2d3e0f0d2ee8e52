"""A user's own account and tokens, and the administrator's list of accounts."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse, reverse_lazy
from django.views.decorators.http import require_POST

from labelpond_web.projects.access import Request
from labelpond_web.projects.accounts import create_token, reset_path, user_with_token
from labelpond_web.projects.forms import EmailForm, TokenForm
from labelpond_web.projects.keys import digest_of, new_receipt, secret_for
from labelpond_web.projects.models import LoginAttempt
from labelpond_web.projects.views import single_sign_on
from labelpond_web.ui.links import public_url


def account(request: Request) -> HttpResponse:
    user = request.user
    form = EmailForm(request.POST if "email" in request.POST else None, instance=user)
    if "link" in request.POST:
        single_sign_on.link(request, user)
    elif request.POST.get("unlink", "").isdecimal() and user.has_usable_password():
        user.identities.filter(pk=request.POST["unlink"]).delete()
    elif form.is_valid():
        user.save(update_fields=["email"])
        messages.success(request, "Saved your email address.")
    else:
        unlinked = request.session.get(single_sign_on.UNLINKED)
        context = {"form": form, "unlinked": unlinked, "sends_email": settings.SENDS_EMAIL}
        return TemplateResponse(request, "projects/account.html", context)
    return redirect("account")


def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        receipt = new_receipt()
        create_token(request.user, form.cleaned_data["name"], secret_for(request, receipt))
        return redirect(reverse("tokens", query={"new": receipt}))
    secret = secret_for(request, request.GET.get("new", ""))
    context = {"form": form, "secret": user_with_token(secret) and secret}
    return TemplateResponse(request, "projects/tokens.html", context)


@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    return redirect("tokens")


def accounts(request: Request) -> HttpResponse:
    """Let the administrator manage accounts.

    Project owners may not: a reset link would let them into a member's other projects.
    """
    if not request.user.is_superuser:
        raise PermissionDenied("Only the administrator manages accounts.")
    context: dict[str, object] = {"accounts": User.objects.order_by("username")}
    if request.method == "POST":
        others = User.objects.exclude(pk=request.user.pk)
        account = get_object_or_404(others, username=request.POST.get("account"))
        if request.POST.get("action") != "reset":
            others.filter(pk=account.pk).update(is_active=request.POST.get("action") == "enable")
            return redirect("accounts")
        context |= {"account": account, "link": public_url(request, reset_path(account))}
    return TemplateResponse(request, "projects/accounts.html", context)


class ResetPassword(PasswordResetConfirmView):
    template_name = "projects/password.html"
    post_reset_login = True
    success_url = reverse_lazy("home")

    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        # Whoever knew the old password may have made tokens with it, or linked an identity.
        form.user.tokens.all().delete()
        form.user.identities.all().delete()
        LoginAttempt.objects.filter(account=digest_of(form.user.username.casefold())).delete()
        return super().form_valid(form)
