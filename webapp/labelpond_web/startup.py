"""What every process does before it touches Django."""

import gc
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import django


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelpond_web.settings")


def load_site() -> None:
    """Models can be imported only after this."""
    use_settings()
    gc.disable()  # what is imported lives for ever, and searching it for garbage is slow
    django.setup()
    gc.freeze()
    gc.enable()


def secret_key(home: Path) -> str:
    """This installation's key, made on first use."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)  # of two processes that start together, one wins
    return path.read_text()
