"""The sign-in page."""

from typing import Any

from django.contrib.auth.views import LoginView
from django.http import HttpResponse

from labelpond_web.projects.forms import SignInForm
from labelpond_web.projects.interruptions import (
    UnsentForm,
    offer_to_send,
)


class SignIn(LoginView):
    template_name = "projects/login.html"
    authentication_form = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(unsent=self.request.POST.get("unsent"), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        onward, unsent = super().form_valid(form), UnsentForm.carried_by(self.request)
        return offer_to_send(self.request, unsent) if unsent else onward
