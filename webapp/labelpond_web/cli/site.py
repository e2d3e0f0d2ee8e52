"""For the commands that need the database."""

import click
from django.db import OperationalError, connection

from labelpond.errors import InputError
from labelpond_web.startup import load_site

slots_option = click.option(
    "--slots",
    type=click.IntRange(1, 256),
    envvar="LABELPOND_SLOTS",
    help="How many chunks of a run to work on at once.  [default: one a core]",
)


def connect() -> None:
    """Models can be imported only after this, so commands import their services late."""
    load_site()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"Cannot open the database: {str(error).splitlines()[0]}") from error


def open_site(*, migrated: bool = True) -> None:
    """Connect to the database of LABELPOND_HOME's files. If `migrated`, it must be up to date."""
    connect()
    from labelpond_web.operations import database

    database.check_owns_store()
    if migrated:
        database.check_migrated()
