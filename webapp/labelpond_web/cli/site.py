"""Opening the database, for the commands that need it."""

import time
from collections.abc import Callable
from typing import TypeVar

import click
from django.db import DatabaseError, OperationalError, connection

from labelpond.errors import InputError
from labelpond_web.operations import sqlite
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
    """Load the site and connect. Only then can models be imported, so commands do that late."""
    load_site()
    sqlite.check_for_command()
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise _cannot_open(error) from error


def open_site() -> None:
    """Connect to the database of LABELPOND_HOME's files, which must be up to date."""
    connect()
    from labelpond_web.operations import database, installation

    installation.check()
    database.check_migrated()


def open_for_server(prepare: Callable[[], Prepared]) -> Prepared:
    """Connect and call `prepare`, waiting for a database that is still starting."""
    sqlite.check_local_disk()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            connection.ensure_connection()
            return prepare()
        except OperationalError as error:
            if time.monotonic() > deadline:
                raise _cannot_open(error) from error
            connection.close()
            time.sleep(0.5)


def _cannot_open(error: DatabaseError) -> InputError:
    return InputError(f"Cannot open the database: {str(error).splitlines()[0]}")
