"""The command `labelpond reset-password`."""

import click
from django.conf import settings
from django.contrib.auth import get_user_model

from labelpond.errors import InputError
from labelpond_web.cli.site import open_site
from labelpond_web.operations import marks


@click.command("reset-password")
@click.argument("username")
def command(username: str) -> None:
    """Print a one-time link that sets a new password for USERNAME."""
    open_site()
    from labelpond_web.projects.accounts import reset_path

    user = get_user_model().objects.filter(username=username).first()
    if user is None:
        raise InputError(f"There is no account named {username!r}.")
    served_at = marks.read(marks.ADDRESS) or "http://127.0.0.1:8000"
    click.echo((settings.PUBLIC_URL or served_at) + reset_path(user))
