"""Personal tokens, and the links that set a password."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from labelpond_web.projects.keys import digest_of, new_secret


def create_token(user: User, name: str, secret: str = "") -> str:
    secret = secret or new_secret()
    user.tokens.create(name=name, digest=digest_of(secret))
    return secret


def user_with_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret), is_active=True).first()


def reset_path(user: User) -> str:
    """Return a link that works for three days, or until a new password or a sign-in."""
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[key, default_token_generator.make_token(user)])


def setup_path() -> str | None:
    """Return the link that creates the first account, or None once there is one."""
    if User.objects.exists():
        return None
    return reverse("setup", args=[salted_hmac("setup", "owner", algorithm="sha256").hexdigest()])
