"""Checks of an installation's parts, each of which says what to do about what it finds."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.template.defaultfilters import filesizeformat

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.errors import InputError
from labelpond_web.jobs import broker, disk
from labelpond_web.jobs.models import Queue, Task, Worker
from labelpond_web.operations import database, installation, sqlite
from labelpond_web.operations.audit import audit

LITTLE_SPACE_BYTES = 10**9
NETWORKS = ("siglip", "dinov2")


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Diagnosis:
    health: Health
    text: str


def examine() -> Iterator[tuple[str, Diagnosis]]:
    """Yield each part's name and diagnosis. A part that fails does not stop the others."""
    of_database = _diagnose(_database)
    yield "Database", of_database
    yield "Storage", _diagnose(_storage)
    yield "Broker", _diagnose(_broker)
    for part, check in (("Files", _files), ("Workers", _workers)):
        if of_database.health == Health.PROBLEM:
            yield part, Diagnosis(Health.NOTE, "They cannot be checked without the database.")
        else:
            yield part, _diagnose(check)
    yield "Weights", _diagnose(_weights)


def _diagnose(check: Callable[[], Diagnosis]) -> Diagnosis:
    try:
        return check()
    except (InputError, OSError, DatabaseError) as error:
        return Diagnosis(Health.PROBLEM, str(error))


def _database() -> Diagnosis:
    sqlite.check_local_disk()
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        advice = (
            "Restore a backup, or check the file's permissions."
            if connection.vendor == "sqlite"
            else "Start it, or correct DATABASE_URL."
        )
        reason = str(error).splitlines()[0]
        return Diagnosis(Health.PROBLEM, f"It cannot be opened ({reason}). {advice}")
    if not sqlite.is_whole():
        return Diagnosis(Health.PROBLEM, "Its file is damaged. Restore a backup.")
    installation.check()
    database.check_migrated()
    return Diagnosis(Health.OK, f"{connection.display_name} answers, and is up to date.")


def _storage() -> Diagnosis:
    free = shutil.disk_usage(settings.HOME).free
    room = f"{settings.HOME} has {filesizeformat(free)} free."
    if free < LITTLE_SPACE_BYTES:
        return Diagnosis(Health.PROBLEM, f"{room} Make room, or empty the projects' bins.")
    drafts = disk.scratch_folder("drafts")
    try:
        drafts.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=drafts) as folder:
            (probe := Path(folder) / "probe").write_bytes(b"probe")
            disk.sync([probe])
            probe.with_name("link").hardlink_to(probe)
    except OSError as error:
        return Diagnosis(
            Health.PROBLEM,
            f"A file cannot be written and linked in {settings.HOME} ({error.strerror}). "
            "Give this user the right to write there, on a file system with hard links.",
        )
    return Diagnosis(Health.OK, room)


def _broker() -> Diagnosis:
    if reason := broker.fault():
        advice = "Start Redis, or correct REDIS_URL." if settings.REDIS_URL else ""
        return Diagnosis(Health.PROBLEM, f"It does not answer ({reason}). {advice}".strip())
    return Diagnosis(Health.OK, "Redis answers." if settings.REDIS_URL else "It is embedded.")


def _files() -> Diagnosis:
    found = audit(read_content=False)
    if found.missing:
        return Diagnosis(
            Health.PROBLEM,
            f"{len(found.missing):,} of {found.checked:,} are missing. "
            "`labelpond audit` names them; copy them back from a backup's content folder.",
        )
    if found.orphaned:
        return Diagnosis(
            Health.NOTE,
            f"The database does not know {len(found.orphaned):,} of them. "
            "`labelpond audit` lists them; a newer copy of the database may need them.",
        )
    return Diagnosis(Health.OK, f"All {found.checked:,} are there. `labelpond audit` reads them.")


def _workers() -> Diagnosis:
    workers = list(Worker.alive())
    served = {each.queue for each in workers}
    unserved = [queue for queue in (Queue.RUNS, Queue.QUICK) if queue not in served]
    if unserved and Queue.GPU not in served:  # a GPU worker stands in for the others
        waiting = sum(Task.runnable(queue).count() for queue in unserved)
        return Diagnosis(
            Health.PROBLEM,
            f"None is running for {' or '.join(f'the {queue} queue' for queue in unserved)} "
            f"(tasks waiting: {waiting:,}). Start `labelpond serve` or `labelpond worker`.",
        )
    hosts = ", ".join(sorted({worker.host for worker in workers}))
    return Diagnosis(Health.OK, f"They serve every queue, on {hosts}.")


def _weights() -> Diagnosis:
    pending = sum(sum(DESCRIPTORS[name].pending_downloads().values()) for name in NETWORKS)
    if pending:
        return Diagnosis(
            Health.NOTE,
            f"The first runs that need them will download {filesizeformat(pending)}. "
            "Without internet access, set LABELPOND_WEIGHTS to a folder that holds them.",
        )
    return Diagnosis(Health.OK, "Those of the built-in networks are here.")
