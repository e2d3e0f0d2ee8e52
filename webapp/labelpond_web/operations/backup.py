"""Making a backup: a folder with a manifest, the tables, and the files that they refer to."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from labelpond.errors import InputError
from labelpond.progress import Progress, unreported
from labelpond_web.jobs import disk, store
from labelpond_web.operations.audit import Audit, is_intact
from labelpond_web.operations.dump import snapshot, write_tables
from labelpond_web.operations.manifest import write_manifest

DRAFT_SUFFIX = ".labelpond-partial"
UNREADABLE = (errno.ENOENT, errno.EIO, errno.EACCES)


def back_up(folder: Path, progress: Progress = unreported) -> Audit:
    """Copy one moment of a site that may be in use. Returns what was amiss in its store."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    with _draft_of(folder) as draft:
        found = _copy_one_moment(draft, progress)
        write_manifest(draft, migrations)
        disk.sync_file_system(draft)
        draft.replace(folder)
        disk.sync([folder.parent])
    return found


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """Yield a folder beside the backup's, with what a killed attempt at it has copied already."""
    holder = folder.with_name(folder.name + DRAFT_SUFFIX)
    holder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = _lock_of(holder).acquire()
    except Timeout:
        raise InputError(f"Another backup into {folder} is under way.") from None
    with lock:
        try:
            _remove_abandoned_drafts(holder)
            draft = holder / "backup"
            shutil.rmtree(draft / "tables", ignore_errors=True)
            (draft / "content").mkdir(parents=True, exist_ok=True)
            draft.chmod(0o700)
            yield draft
        finally:
            shutil.rmtree(holder, ignore_errors=True)


def _remove_abandoned_drafts(own: Path) -> None:
    for lock_file in own.parent.glob(f"*{DRAFT_SUFFIX}/lock"):
        if lock_file.parent != own:
            with suppress(OSError), _lock_of(lock_file.parent):  # a Timeout is an OSError
                shutil.rmtree(lock_file.parent)


def _lock_of(holder: Path) -> FileLock:
    return FileLock(holder / "lock", timeout=0)


def _copy_one_moment(draft: Path, progress: Progress) -> Audit:
    """Start over, keeping what has been copied, if a deletion takes a file away meanwhile."""
    intact: set[str] = set()
    while True:
        with snapshot():
            write_tables(apps, draft / "tables")
            keys = store.referenced_keys()
        for copy in (draft / "content").iterdir():
            if copy.name not in keys:
                copy.unlink()
        missing, damaged = [], []
        wanted = sorted(keys - intact)
        for done, key in enumerate(wanted, start=1):
            copy = draft / "content" / key
            if copy_checked(store.path_of(key), copy):
                intact.add(key)
            elif copy.exists():
                damaged.append(key)
            else:
                missing.append(key)
            progress(done / len(wanted))
        if store.referenced_keys(missing) == set(missing):
            return Audit(len(keys), missing, damaged, orphaned=[])


def copy_checked(source: Path, target: Path) -> bool:
    """Copy a stored file, unless the target is intact already, and return whether it is now."""
    if is_intact(target):
        return True
    try:
        shutil.copyfile(source, target)
    except OSError as error:
        # One file that cannot be read must not cost all the rest, but a full disk ends the copy.
        if error.errno not in UNREADABLE or is_intact(source):
            raise
    return is_intact(target)
