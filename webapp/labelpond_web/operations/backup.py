"""A backup is a folder: manifest.json, the tables, and the stored files that they refer to."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond_web.datasets.importing.expiry import discard
from labelpond_web.datasets.models import Import, Stage, Upload
from labelpond_web.jobs import lifecycle, store
from labelpond_web.jobs.models import Job, State
from labelpond_web.operations.audit import is_intact
from labelpond_web.operations.database import claim_store, has_accounts
from labelpond_web.operations.dump import read_tables, snapshot, write_tables

FORMAT_VERSION = 1


def back_up(folder: Path, progress: Progress = unreported) -> list[str]:
    """Safe while the site is in use. Returns the keys of files that the store had already lost."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=folder.parent) as name:
        draft = Path(name) / "backup"
        (draft / "content").mkdir(parents=True)
        draft.chmod(0o700)
        lost = _copy_one_moment(draft, progress)
        manifest = {"format": FORMAT_VERSION, "migrations": migrations, "lost": lost}
        (draft / "manifest.json").write_text(json.dumps(manifest, indent=1))
        draft.replace(folder)
    return lost


def _copy_one_moment(draft: Path, progress: Progress) -> list[str]:
    """Starts over, keeping what it has copied, if a deletion takes a file away meanwhile."""
    while True:
        with snapshot():
            write_tables(apps, draft / "tables")
            keys = store.referenced_keys()
        for copy in (draft / "content").iterdir():
            if copy.name not in keys:
                copy.unlink()
        absent = set()
        for done, key in enumerate(keys, start=1):
            try:
                if not (draft / "content" / key).exists():
                    shutil.copyfile(store.path_of(key), draft / "content" / key)
            except FileNotFoundError:
                absent.add(key)
            progress(done / len(keys))
        if not absent or absent <= store.referenced_keys():
            return sorted(absent)


def restore(folder: Path, progress: Progress = unreported) -> None:
    """Into an installation that has no account yet. The backup may be from an earlier release."""
    manifest = _manifest(folder)
    executor = MigrationExecutor(connection)
    then = [(app, name) for app, name in manifest["migrations"]]
    if not set(then) <= executor.loader.graph.nodes.keys():
        raise InputError("This backup is from a newer Labelpond. Upgrade to restore it.")
    files = sorted((folder / "content").glob("[0-9a-f]*"))  # not a file manager's own
    if has_accounts() or set(store.stored_keys()) - {file.name for file in files}:
        raise InputError("This installation is in use. Restore into a new folder and database.")
    damaged = _restore_files(files, progress)
    # A server that was started once has made its tables, perhaps in a later shape.
    executor.migrate([(app, None) for app in executor.loader.migrated_apps])
    MigrationExecutor(connection).migrate(then)
    with transaction.atomic():
        read_tables(executor.loader.project_state(then).apps, folder / "tables")
    call_command("migrate", verbosity=0, skip_checks=True)
    _settle_unfinished_work()
    claim_store()
    absent = store.referenced_keys() - set(store.stored_keys()) - set(manifest["lost"])
    if absent or damaged:
        raise InputError(
            f"Restored, but of the backup's files {len(absent)} are missing and {damaged} damaged. "
            "See `labelpond audit`."
        )


def _settle_unfinished_work() -> None:
    """Its files are not in a backup: uploads are dropped, and other jobs go back to their start."""
    Upload.objects.filter(imported=None).delete()
    for imported in Import.objects.exclude(stage=Stage.DONE):
        discard(imported)
    for job in Job.objects.exclude(state=State.DONE):
        lifecycle.start_over(job.pk)


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / "manifest.json").is_file():
        raise InputError(f"{folder} is not a Labelpond backup: it has no manifest.json.")
    manifest = json.loads((folder / "manifest.json").read_text())
    if manifest["format"] > FORMAT_VERSION:
        raise InputError("This backup is from a newer Labelpond. Upgrade to restore it.")
    return manifest


def _restore_files(files: list[Path], progress: Progress) -> int:
    """Returns how many are damaged. One such file must not cost all the rest."""
    damaged = 0
    for done, file in enumerate(files, start=1):
        store.path_of(file.name).parent.mkdir(parents=True, exist_ok=True)
        damaged += not is_intact(shutil.copyfile(file, store.path_of(file.name)))
        progress(done / len(files))
    return damaged
