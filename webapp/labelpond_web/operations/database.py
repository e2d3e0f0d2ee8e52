"""The state of the database's tables, and bringing them up to date."""

from datetime import timedelta

from django.apps.registry import Apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from labelpond.errors import InputError
from labelpond_web.jobs import disk, store

REPLACED_FILES_KEPT_FOR = timedelta(days=14)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def check_migrated() -> None:
    if not is_migrated():
        raise InputError(
            f"The {connection.display_name} database is new or out of date. "
            "Start `labelpond serve` once first."
        )


def migrate() -> None:
    """Apply the pending migrations, and release the stored files that they replace."""
    if is_migrated():
        return
    before = store.referenced_keys(apps=applied_models())
    call_command("migrate", verbosity=0, skip_checks=True)
    if before:
        disk.sync_file_system(settings.HOME)
        # They stay for a while, in case the upgrade has to be undone.
        store.release(before - store.referenced_keys(), REPLACED_FILES_KEPT_FOR)


def applied_models() -> Apps:
    """Return the models as the database has them, which may be as an earlier release left them."""
    loader = MigrationExecutor(connection).loader
    applied = [key for key in loader.graph.nodes if key in loader.applied_migrations]
    return loader.project_state(applied).apps


def has_table(model: type[Model]) -> bool:
    return model._meta.db_table in connection.introspection.table_names()


def has_accounts() -> bool:
    return has_table(User) and User.objects.exists()
