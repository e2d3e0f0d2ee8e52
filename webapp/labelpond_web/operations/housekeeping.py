"""Clearing up after processes that died between two steps."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Q
from django.db.models.functions import Now

from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Job, Queue, State
from labelpond_web.jobs.work import Phase

# A folder is made just before its job's row is committed.
SETTLED_SECONDS = 20


def stale_job_folders() -> list[Path]:
    """Those of jobs that are deleted, or done with nothing to retry."""
    settled = {}
    for folder in (settings.HOME / "work").glob("[0-9]*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > SETTLED_SECONDS:
                settled[int(folder.name)] = folder
    unfinished = ~Q(state=State.DONE) | Q(tasks__state=State.FAILED)
    needed = set(Job.objects.filter(unfinished, pk__in=settled).values_list("pk", flat=True))
    return [folder for job_id, folder in settled.items() if job_id not in needed]


def keep_house(**_: object) -> None:
    for folder in stale_job_folders():
        shutil.rmtree(folder, ignore_errors=True)
    chores = Job.objects.filter(project=None)
    if not chores.filter(created__gt=Now() - timedelta(days=1)).exists():
        chores.delete()
        SessionStore.clear_expired()
        lifecycle.start(None, Queue.QUICK, Phase("storage.tidy", [{}]))
    # Nobody is there to retry one, and a deletion must free the disk.
    for chore in chores.filter(state=State.FAILED, finished__lt=Now() - timedelta(minutes=1)):
        lifecycle.retry(chore.pk)
