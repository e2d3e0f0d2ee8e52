"""Secrets that are shown once and then known only by their digest."""

import hashlib
import secrets

from django.core.signing import BadSignature, TimestampSigner
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

SHOWN_FOR_SECONDS = 60


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def new_receipt() -> str:
    """Return a value for a URL, from which `secret_for` derives a secret.

    A form can thus redirect to the page that shows its secret, which is still stored nowhere.
    """
    return TimestampSigner(salt="receipt").sign(new_secret())


def secret_for(request: HttpRequest, receipt: str) -> str:
    """Return the receipt's secret in this session, or nothing once its minute has passed."""
    try:
        nonce = TimestampSigner(salt="receipt").unsign(receipt, max_age=SHOWN_FOR_SECONDS)
    except BadSignature:
        return ""
    message = f"{request.session.session_key} {nonce}"
    return salted_hmac("secret", message, algorithm="sha256").hexdigest()
