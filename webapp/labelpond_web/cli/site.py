"""For the commands that need the database."""

import time
from collections.abc import Callable
from typing import TypeVar

import click
from django.db import OperationalError, connection

from labelpond.errors import InputError
from labelpond_web.startup import load_site

PATIENCE_SECONDS = 15
Prepared = TypeVar("Prepared")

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
        raise _cannot_open(error) from error


def open_site() -> None:
    """Connect to the database of LABELPOND_HOME's files, which must be up to date."""
    connect()
    from labelpond_web.operations import database

    database.check_owns_store()
    database.check_migrated()


def open_for_server(prepare: Callable[[], Prepared]) -> Prepared:
    """A server may start before its database does, or while that restarts."""
    load_site()
    from labelpond_web.operations import database

    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            connection.ensure_connection()
            database.check_owns_store()
            return prepare()
        except OperationalError as error:
            if time.monotonic() > deadline:
                raise _cannot_open(error) from error
            connection.close()
            time.sleep(0.5)


def _cannot_open(error: OperationalError) -> InputError:
    return InputError(f"Cannot open the database: {str(error).splitlines()[0]}")
