"""The id that LABELPOND_HOME and its database share, so that neither is used with another."""

from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import connection

from labelpond.errors import InputError
from labelpond_web.datasets.models import Import, Upload
from labelpond_web.jobs import disk, store
from labelpond_web.jobs.models import ACTIVE, Job, State
from labelpond_web.jobs.work import job_folder
from labelpond_web.operations import marks
from labelpond_web.operations.database import applied_models, has_table
from labelpond_web.operations.models import Installation

KEYS_SAMPLED = 200


def check(*, may_be_new: bool = False) -> None:
    """Refuse a home and a database that do not belong together. Nothing is changed.

    With `may_be_new`, a home with no files may take up any database that refers to none.
    """
    if marks.read(marks.RESTORING):
        raise InputError(
            f"A restore into {settings.HOME} did not finish. Repeat that `labelpond restore`."
        )
    home_id, database_id = marks.read(marks.INSTALLATION), _database_id()
    if home_id and home_id == database_id:
        return
    if _has_files():
        if (home_id and database_id) or not _database_knows_the_files():
            raise InputError(
                f"The files in {settings.HOME} belong to another database than this "
                f"{connection.display_name} one. Set DATABASE_URL as it was, "
                "or use a new LABELPOND_HOME."
            )
    elif (database_id and not may_be_new) or store.referenced_keys(apps=applied_models()):
        raise InputError(
            f"The {connection.display_name} database belongs to another installation, whose files "
            f"are not in {settings.HOME}. Set LABELPOND_HOME as it was, or use a new database."
        )


def claim() -> None:
    """Give a home and a migrated database that have passed `check` the same id."""
    home_id, database_id = marks.read(marks.INSTALLATION), _database_id()
    if home_id is None:
        _take_over_earlier_layout()
    shared = database_id or (home_id if home_id and _has_files() else uuid4().hex)
    marks.write(marks.INSTALLATION, shared)  # first, so that a starting worker never sees a clash
    if database_id is None:
        Installation.objects.create(id=shared)


def renew() -> None:
    """Give a restored installation an id of its own, which no other database has."""
    marks.write(marks.INSTALLATION, fresh := uuid4().hex)
    Installation.objects.all().delete()
    Installation.objects.create(id=fresh)


def _database_id() -> str | None:
    ids = Installation.objects.values_list("id", flat=True)
    return ids.first() if has_table(Installation) else None


def _has_files() -> bool:
    return any(store.stored_keys())


def _database_knows_the_files() -> bool:
    """Judge by the files themselves, for releases up to 0.2.0, which had no id."""
    sample = sorted(store.referenced_keys(apps=applied_models()))[:KEYS_SAMPLED]
    return sum(store.path_of(key).exists() for key in sample) > len(sample) / 2


def _take_over_earlier_layout() -> None:
    """Move the scratch folders that the database names from their place up to release 0.2.0."""
    with_folders = Job.objects.filter(tasks__state__in=[*ACTIVE, State.FAILED]).distinct()
    for job_id in with_folders.values_list("pk", flat=True):
        _move(settings.HOME / "work" / str(job_id), job_folder(job_id))
    for model in (Upload, Import):
        for key in model.objects.values_list("key", flat=True):
            _move(settings.HOME / "uploads" / str(key), disk.scratch_folder("uploads") / str(key))
    marks.remove("database-name")


def _move(folder: Path, target: Path) -> None:
    if folder.is_dir() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
        disk.sync([target.parent])
