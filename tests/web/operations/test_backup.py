import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from labelpond.errors import InputError
from labelpond_web.cli import main
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import disk, store
from labelpond_web.operations import installation
from labelpond_web.operations.audit import audit, is_intact
from labelpond_web.operations.backup import back_up
from labelpond_web.operations.database import has_accounts
from labelpond_web.operations.dump import read_tables
from labelpond_web.operations.restore import restore
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.signoff import content_hash
from labelpond_web.runs.services import launch
from tests.servers import team_environment

SHOW_PAGES = """
import json, sys
from labelpond_web.startup import load_site
load_site()
from django.contrib.auth.models import User
from django.test import Client
from labelpond_web.jobs.runner import run_next
from labelpond_web.reviews.signoff import content_hash
from labelpond_web.runs.models import Run
while run_next("runs", "test"): pass
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get())
pages = [client.get(url).text for url in sys.argv[1:]]
print(json.dumps([pages, [[content_hash(run), run.metrics] for run in Run.objects.all()]]))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_restored_backup_shows_the_same_pages(
    signed_in, photos, finished, owner, tmp_path, database
):
    run = finished(photos, "patsi-cedd")
    add_comment(run, owner, "Kept, with “quotes”.")
    launch(photos, owner, "patsi-cedd")  # still waiting at the time of the backup
    back_up(tmp_path / "backup")

    variables = os.environ | {"LABELPOND_HOME": str(tmp_path / "restored")}
    variables |= team_environment() if database == "postgres" else {}
    del variables["DJANGO_SETTINGS_MODULE"]

    def call(*arguments):
        return subprocess.run(arguments, env=variables, check=True, stdout=subprocess.PIPE).stdout

    call(Path(sys.executable).with_name("labelpond"), "restore", tmp_path / "backup")
    urls = [
        f"{run.get_absolute_url()}?export=concepts.csv",
        f"/projects/{photos.project_id}/activity.csv",
    ]
    pages, (resumed, restored) = json.loads(
        call(sys.executable, "-c", SHOW_PAGES, *urls, f"/runs/{run.pk}/comments/")
    )
    assert pages[:2] == [signed_in.get(url).text for url in urls]
    assert "Kept, with “quotes”." in pages[2]
    assert restored == [content_hash(run), run.metrics]
    assert resumed[1] == run.metrics


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def start_afresh(settings, tmp_path):
    def start():
        call_command("flush", interactive=False)
        settings.HOME = tmp_path / "restored"
        settings.HOME.mkdir()

    return start


def test_a_deletion_during_a_backup_leaves_it_consistent(photos, finish_jobs, tmp_path):
    def delete_once(share):
        if photos.pk:
            delete(photos)
            store.collect()

    assert back_up(tmp_path / "backup", delete_once).is_clean
    assert not list((tmp_path / "backup" / "content").iterdir())
    assert len((tmp_path / "backup/tables/datasets.photo.jsonl").read_text().splitlines()) == 1


def test_damaged_files_are_named_and_a_killed_restore_goes_on(photos, start_afresh, tmp_path):
    cut, gone = photos.photos.all()[:2]
    store.path_of(cut.stored).write_bytes(b"rot")
    store.path_of(gone.stored).unlink()
    names = [f"dataset “{photos}”, photo “{photo.path}”" for photo in (cut, gone)]
    made = command("backup", tmp_path / "backup")
    assert made.exit_code == 1
    assert all(name in made.output for name in names)

    def die(share):
        if share > 0.5:
            raise KeyboardInterrupt

    (tmp_path / "backup" / "content" / ".DS_Store").touch()
    start_afresh()
    with pytest.raises(KeyboardInterrupt):
        restore(tmp_path / "backup", die)
    assert "did not finish" in command("audit").output
    restored = command("restore", tmp_path / "backup")
    assert restored.exit_code == 1
    assert all(name in restored.output for name in names)
    assert photos.photos.count() == 60
    assert (audit().damaged, audit().missing) == ([cut.stored], [gone.stored])
    installation.check()


def test_a_damaged_table_or_manifest_restores_nothing(project, start_afresh, tmp_path):
    back_up(backup := tmp_path / "backup")
    start_afresh()
    for file in (backup / "tables/projects.activity.jsonl", backup / "manifest.json"):
        whole = file.read_text()
        for cut in (whole.splitlines(keepends=True)[0], whole[:-9], ""):
            file.write_text(cut)
            result = command("restore", backup)
            assert (result.exit_code, result.output[:22]) == (1, "Error: Damaged backup:")
            assert file.name in result.output
        file.write_text(whole)
    assert not has_accounts()


def test_a_cut_table_of_a_backup_without_checksums_is_refused(project, tmp_path):
    back_up(backup := tmp_path / "backup")
    call_command("flush", interactive=False)
    table = backup / "tables/projects.activity.jsonl"
    table.write_text(table.read_text()[:-9])
    with pytest.raises(InputError, match=r"Damaged backup: tables/projects\.activity"):
        read_tables(MigrationLoader(connection).project_state().apps, backup / "tables")
    assert not has_accounts()


def test_a_killed_backup_is_resumed_or_cleared_up(photos, tmp_path, monkeypatch):
    keys, backups = sorted(store.stored_keys()), tmp_path / "backups"
    for name in ("monday", "tuesday", "busy"):
        draft = backups / f"{name}.labelpond-partial"
        (draft / "backup/content").mkdir(parents=True)
        (draft / "lock").touch()
        shutil.copy(store.path_of(keys[0]), draft / "backup/content")
        (draft / "backup/content" / keys[1]).write_bytes(b"half")
    copied = (backups / "tuesday.labelpond-partial/backup/content" / keys[0]).stat()
    synced = []
    monkeypatch.setattr(disk, "sync_file_system", lambda path: synced.extend(path.rglob("*")))

    with FileLock(backups / "busy.labelpond-partial/lock"):
        assert back_up(backups / "tuesday").is_clean
        with pytest.raises(InputError, match="under way"):
            back_up(backups / "busy")
    assert {path.name for path in backups.iterdir()} == {"tuesday", "busy.labelpond-partial"}
    assert all(map(is_intact, (backups / "tuesday/content").iterdir()))
    assert (backups / "tuesday/content" / keys[0]).stat().st_mtime_ns == copied.st_mtime_ns
    assert {*keys, "manifest.json"} <= {path.name for path in synced}


def test_a_restore_spares_files_that_are_newer_than_the_backup(imported, scenes, tmp_path):
    back_up(tmp_path / "backup")
    imported(scenes, "photos")
    call_command("flush", interactive=False)
    with pytest.raises(InputError, match="is in use"):
        restore(tmp_path / "backup")


def test_nothing_is_overwritten(project, tmp_path):
    back_up(tmp_path / "backup")
    with pytest.raises(InputError, match="not empty"):
        back_up(tmp_path / "backup")
    with pytest.raises(InputError, match="is in use"):
        restore(tmp_path / "backup")
