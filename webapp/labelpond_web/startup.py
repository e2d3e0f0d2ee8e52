"""What every process does before it touches Django."""

import gc
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django

SCRATCH = "labelpond-scratch"  # in LABELPOND_HOME, under a name that no folder of a user has


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelpond_web.settings")


@contextmanager
def importing_quickly() -> Iterator[None]:
    """Pause the garbage collector, since what is imported lives for ever."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def load_site() -> None:
    """Set Django up. Models can be imported only after this."""
    use_settings()
    with importing_quickly():
        django.setup()


def secret_key(home: Path) -> str:
    """Return this installation's key, made on first use."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # of two processes that start together, one wins
    return path.read_text()
