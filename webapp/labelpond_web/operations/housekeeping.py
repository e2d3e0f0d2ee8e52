"""Clearing up Labelpond's own scratch files, after processes that died between two steps."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Q
from django.db.models.functions import Now

from labelpond_web.jobs import disk, lifecycle, store
from labelpond_web.jobs.models import ACTIVE, Job, ReleasedFile, State
from labelpond_web.ui.repeats import forget_old_submissions

# A job's folder, and a note of arriving files, are made just before their transaction commits.
SETTLED_SECONDS = 20
DAY = timedelta(days=1)


def keep_house(**_: object) -> None:
    for folder in _stale_job_folders():
        shutil.rmtree(folder, ignore_errors=True)
    forget_old_submissions()
    chores = Job.objects.filter(project=None)
    if not chores.filter(tasks__step="storage.prune-vectors", created__gt=Now() - DAY).exists():
        chores.exclude(state__in=ACTIVE).delete()
        SessionStore.clear_expired()
        _remove_old_drafts()
        lifecycle.start_chore("storage.prune-vectors")
    unfinished = chores.exclude(state=State.DONE)
    if _has_files_to_collect() and not unfinished.filter(tasks__step="storage.tidy").exists():
        lifecycle.start_chore("storage.tidy")
    # Nobody is there to retry one, and a deletion must free the disk.
    for chore in chores.filter(state=State.FAILED, finished__lt=Now() - timedelta(minutes=1)):
        lifecycle.retry(chore.pk)


def _has_files_to_collect() -> bool:
    is_released = ReleasedFile.objects.exclude(kept_until__gt=Now()).exists()
    return is_released or bool(_older(store.arrival_notes(), SETTLED_SECONDS))


def _stale_job_folders() -> list[Path]:
    """Return those of jobs that are deleted, or done with nothing to retry."""
    folders = _older(disk.scratch_folder("jobs").glob("*"), SETTLED_SECONDS)
    settled = {int(folder.name): folder for folder in folders if folder.name.isdecimal()}
    unfinished = ~Q(state=State.DONE) | Q(tasks__state=State.FAILED)
    needed = set(Job.objects.filter(unfinished, pk__in=settled).values_list("pk", flat=True))
    return [folder for job_id, folder in settled.items() if job_id not in needed]


def _remove_old_drafts() -> None:
    for draft in _older(disk.scratch_folder("drafts").glob("*"), DAY.total_seconds()):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


def _older(paths: Iterable[Path], seconds: float) -> list[Path]:
    old = []
    for path in paths:
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > seconds:
                old.append(path)
    return old
