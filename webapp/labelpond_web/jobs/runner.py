"""Runs one task: outside any transaction, with a heartbeat, and with every ending recorded."""

import errno
import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, connection

from labelpond.errors import InputError
from labelpond_web.jobs import disk, lifecycle
from labelpond_web.jobs.work import STEPS, Interrupted, Work

HEARTBEAT_SECONDS = 0.5
FULL_BELOW_BYTES = 10**7
DATABASE_DOWN = (InterfaceError, OperationalError)

logger = logging.getLogger(__name__)


def run_next(queue: str, worker: str) -> bool:
    """Run the queue's next task, and return False if there was none."""
    task = lifecycle.claim(queue, worker)
    if task is None:
        return False
    work = Work(task)
    try:
        _attempt(work)
    except Exception as error:
        is_disk_full = _is_disk_full(error)
        shutil.rmtree(work.scratch, ignore_errors=True)  # recording the failure may need the room
        _record_failure(work, error, is_disk_full)
    finally:
        shutil.rmtree(work.scratch, ignore_errors=True)
    return True


def _attempt(work: Work) -> None:
    started = time.monotonic()
    work.scratch.mkdir(parents=True)
    with _heartbeat(work, started):
        publish = STEPS[work.task.step].function(work, **work.task.arguments)
        # All that it wrote, cached vectors too, must be on the disk before the task counts as done.
        disk.sync_file_system(settings.HOME)
    lifecycle.complete(work, publish, time.monotonic() - started)


def _is_disk_full(error: Exception) -> bool:
    """Tell whether the disk is full.

    Libraries report that in their own ways, so the disk itself is asked too.
    """
    is_said = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_said or shutil.disk_usage(settings.HOME).free < FULL_BELOW_BYTES


def _record_failure(work: Work, error: Exception, is_disk_full: bool) -> None:
    task = work.task
    if is_disk_full:
        lifecycle.fail(task, "The server's disk is full. Make room, then retry.", whole_job=True)
    elif isinstance(error, DATABASE_DOWN):
        logger.warning("Lost the database during %s: %s", task, error)
        close_old_connections()
        lifecycle.lose(task)  # if this fails too, the sweep does it
    elif isinstance(error, InputError):
        lifecycle.fail(task, str(error))
    elif isinstance(error, MemoryError):
        lifecycle.fail(task, "The worker has too little memory for this.")
    elif not isinstance(error, Interrupted) and lifecycle.beat(task, 0, 0):
        logger.error("%s failed", task, exc_info=error)
        lifecycle.fail(task, f"Unexpected error: {type(error).__name__}: {error}")


@contextmanager
def _heartbeat(work: Work, started: float) -> Iterator[None]:
    finished = Event()
    own_share = STEPS[work.task.step].own_share

    def keep_beating() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(*DATABASE_DOWN):
                close_old_connections()
                seconds = time.monotonic() - started
                if not lifecycle.beat(work.task, work.share_done * own_share, seconds):
                    work.lost.set()
        connection.close()

    thread = Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
