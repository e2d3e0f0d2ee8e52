"""What every process does before it touches Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelpond_web.settings")


def secret_key(home: Path) -> str:
    """This installation's key, made on first use."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)  # of two processes that start together, one wins
    return path.read_text()
