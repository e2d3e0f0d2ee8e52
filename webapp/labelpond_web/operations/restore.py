"""Loading a backup, of this release or an earlier one, into a new installation."""

import hashlib
from pathlib import Path

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond_web.datasets.importing.expiry import discard
from labelpond_web.datasets.models import Import, Stage, Upload
from labelpond_web.jobs import disk, lifecycle, store
from labelpond_web.jobs.models import Job, State
from labelpond_web.operations import database, installation, marks
from labelpond_web.operations.audit import Audit
from labelpond_web.operations.backup import copy_checked
from labelpond_web.operations.dump import read_tables
from labelpond_web.operations.manifest import (
    NEWER,
    BackupManifest,
    checked_manifest,
    damaged_backup,
)


def restore(folder: Path, progress: Progress = unreported) -> Audit:
    """Load a backup, or go on with a restore of it that was killed. Returns what is amiss."""
    manifest = checked_manifest(folder)
    if not set(manifest.migrations) <= MigrationExecutor(connection).loader.graph.nodes.keys():
        raise InputError(NEWER)
    files = {file.name: file for file in folder.glob("content/*") if store.KEY.fullmatch(file.name)}
    attempt = _fingerprint(manifest)
    if marks.read(marks.RESTORING) != attempt:
        if database.has_accounts() or set(store.stored_keys()) - files.keys():
            raise InputError("This installation is in use. Restore into a new folder and database.")
        marks.write(marks.RESTORING, attempt)
    if not database.has_accounts():  # the tables are loaded in one transaction
        try:
            _load_tables(folder, manifest)
        except InputError:
            marks.remove(marks.RESTORING)
            raise
    damaged = _restore_files(files, progress)
    database.migrate()
    installation.renew()
    _settle_unfinished_work()
    marks.remove(marks.RESTORING)
    referenced = store.referenced_keys()
    missing = referenced - set(store.stored_keys())
    return Audit(len(referenced), sorted(missing), damaged, orphaned=[])


def _fingerprint(manifest: BackupManifest) -> str:
    """Identify this backup together with this database."""
    place = [connection.settings_dict[key] for key in ("ENGINE", "HOST", "PORT", "NAME")]
    return hashlib.sha256(f"{manifest.model_dump_json()} {place}".encode()).hexdigest()


def _load_tables(folder: Path, manifest: BackupManifest) -> None:
    then = MigrationExecutor(connection).loader.project_state(manifest.migrations).apps
    # A server that was started once has made its tables, perhaps in a later shape.
    _drop_tables(then, installed_apps, database.applied_models())
    MigrationExecutor(connection).migrate(manifest.migrations)
    try:
        read_tables(then, folder / "tables")
    except IntegrityError:
        raise damaged_backup("its tables refer to rows that they lack") from None


def _drop_tables(*shapes: Apps) -> None:
    """Drop Labelpond's own tables, and no others that the database may hold."""
    models = [model for apps in shapes for model in apps.get_models(include_auto_created=True)]
    own = {model._meta.db_table for model in models} | {"django_migrations"}
    with connection.schema_editor() as editor:
        for table in own.intersection(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _restore_files(files: dict[str, Path], progress: Progress) -> list[str]:
    """Copy the files into the store, and return the keys of those that are damaged."""
    damaged = []
    for done, (key, file) in enumerate(sorted(files.items()), start=1):
        target = store.path_of(key)
        target.parent.mkdir(parents=True, exist_ok=True)
        if not copy_checked(file, target) and target.exists():
            damaged.append(key)
        progress(done / len(files))
    disk.sync_file_system(settings.HOME)
    return damaged


@transaction.atomic
def _settle_unfinished_work() -> None:
    """Drop uploads and send other jobs back to their start, since a backup lacks their files."""
    Upload.objects.filter(imported=None).delete()
    for imported in Import.objects.exclude(stage=Stage.DONE):
        discard(imported)
    for job in Job.objects.exclude(state=State.DONE):
        lifecycle.start_over(job.pk)
