"""Secrets that are shown once and then known only by their digest."""

import hashlib
import secrets


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret() -> tuple[str, str]:
    """The secret, and its digest."""
    secret = secrets.token_urlsafe(32)
    return secret, digest_of(secret)
