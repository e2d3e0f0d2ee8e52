"""Checks that a command has the right database, before it acts on what that says."""

from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labelpond.errors import InputError
from labelpond_web.jobs import store
from labelpond_web.operations import marks


def check_migrated() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError(
            f"The database ({_name()}) is new or out of date. Start `labelpond serve` once first."
        )


def check_owns_store() -> None:
    """To any other database the stored files are orphans, which housekeeping would delete."""
    if not any(store.stored_keys()):
        return
    owner = marks.read(marks.DATABASE) or _name()
    if owner != _name() or not has_accounts():
        known = owner if owner != _name() else "this one is empty"
        raise InputError(
            f"The files in {settings.HOME} belong to another database ({known}). "
            "Set DATABASE_URL as it was, or use a new LABELPOND_HOME."
        )


def claim_store() -> None:
    marks.write(marks.DATABASE, _name())


def has_accounts() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


def _name() -> str:
    """Without its host or folder, which may differ between machines."""
    return f"{connection.display_name}, {Path(connection.settings_dict['NAME']).name}"
