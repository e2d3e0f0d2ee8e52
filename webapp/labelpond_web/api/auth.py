from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer

from labelpond_web.projects.accounts import user_with_token


class PersonalToken(HttpBearer):
    """The only way in. A session cookie counts for nothing here, so there is no CSRF to guard."""

    def __init__(self, largest_body: int = 0) -> None:
        super().__init__()
        self.largest_body = largest_body

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_with_token(token):
            request.user = user
            if self.largest_body:  # Django has one limit for all requests, strangers' too
                vars(request)["_body"] = request.read(self.largest_body)
        return user
