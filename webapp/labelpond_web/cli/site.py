"""For the commands that need the database."""

import click
import django
from django.core.management import call_command
from django.db import OperationalError, connection

from labelpond.errors import InputError
from labelpond_web.startup import use_settings

slots_option = click.option(
    "--slots",
    type=click.IntRange(1, 256),
    envvar="LABELPOND_SLOTS",
    help="How many chunks of a run to work on at once.  [default: one a core]",
)


def open_site(*, migrate: bool = False) -> None:
    """Models can be imported only after this, so commands import their services late."""
    use_settings()
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"Cannot open the database: {str(error).splitlines()[0]}") from error
    if migrate:
        call_command("migrate", verbosity=0, skip_checks=True)
