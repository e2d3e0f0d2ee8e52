import os
from contextlib import suppress

import pytest
from django.db import connection, transaction

from labelpond_web.datasets.models import Photo
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import disk, store
from labelpond_web.jobs.models import Job
from labelpond_web.jobs.sweep import sweep
from labelpond_web.operations.audit import audit


def put_text(text):
    return store.put_written(lambda path: path.write_text(text), ".txt")


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (0, 0))


def test_only_the_files_of_what_was_deleted_go(photos, home, finish_jobs, monkeypatch):
    unknown = put_text("A newer copy of the database refers to this.")
    theirs = [home / "work/2024/thesis.txt", home / "uploads/site-photos/a.jpg"]
    theirs += [home / "content/ab/notes.txt"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    age(home)
    with monkeypatch.context() as patch:
        patch.setattr(store, "stored_keys", lambda: pytest.fail("The store was walked."))
        delete(photos)
        sweep()
        finish_jobs()
    assert all(job.is_done for job in Job.objects.all())
    assert list(store.stored_keys()) == audit().orphaned == [unknown]
    assert all(path.exists() for path in theirs)


def test_any_deletion_or_replacement_releases_a_file(photos, finish_jobs):
    first, second = photos.photos.all()[:2]
    released = [first.stored, first.thumbnail, second.thumbnail]
    Photo.objects.filter(pk=first.pk).delete()
    second.thumbnail = put_text("another")
    second.save()
    sweep()
    finish_jobs()
    assert not any(store.path_of(key).exists() for key in released)
    assert audit().is_clean


def test_a_file_whose_transaction_never_committed_is_cleared_up(home, finish_jobs):
    earlier = put_text("earlier")
    with suppress(ZeroDivisionError), transaction.atomic():
        put_text("earlier"), put_text("new"), 1 / 0
    assert len(list(store.stored_keys())) == 2
    age(home)
    sweep()
    finish_jobs()
    assert list(store.stored_keys()) == [earlier]


def test_files_and_folders_are_synced_before_their_rows_commit(imported, scenes, monkeypatch):
    durable_files, durable_names, commits = set(), set(), []
    commit, fsync = connection.commit, disk.sync

    def sync(paths):
        for path in list(paths):
            fsync([path])
            durable_names.update(path.iterdir() if path.is_dir() else ())
            durable_files.add(path.stat().st_ino)

    def sync_file_system(folder):
        durable_names.update(paths := list(folder.rglob("*")))
        durable_files.update(path.lstat().st_ino for path in paths)

    def checked_commit():
        paths = list(map(store.path_of, store.referenced_keys()))
        at_risk = [
            path
            for path in paths
            if path.stat().st_ino not in durable_files or not {path, path.parent} <= durable_names
        ]
        commits.append((len(paths), at_risk))
        commit()

    monkeypatch.setattr(disk, "sync", sync)
    monkeypatch.setattr(disk, "sync_file_system", sync_file_system)
    monkeypatch.setattr(connection, "commit", checked_commit)
    imported(scenes, "photos")
    assert max(commits)[0] > 120
    assert not any(at_risk for _, at_risk in commits)
