import os
import shutil
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner
from django.core.management import call_command
from django.db import connection

from labelpond.errors import InputError
from labelpond_web.cli import main
from labelpond_web.jobs import store
from labelpond_web.jobs.work import job_folder
from labelpond_web.operations import database, installation, marks
from labelpond_web.operations.audit import audit
from labelpond_web.operations.models import Installation
from labelpond_web.runs.services import launch


@pytest.fixture(autouse=True)
def no_server_starts(monkeypatch):
    monkeypatch.setattr(
        "labelpond_web.jobs.supervisor.supervise", lambda *_: pytest.fail("It ran.")
    )
    monkeypatch.setattr(os, "environ", os.environ.copy())


def refusal(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1, result.output
    return result.output


def test_a_home_and_a_database_are_used_only_with_each_other(photos, home, settings, tmp_path):
    installation.claim()
    installation.check()
    own_id, files = Installation.objects.get().id, set(store.stored_keys())

    settings.HOME = tmp_path
    assert "whose files are not in" in refusal("serve", "--port", "0")
    settings.HOME = home
    Installation.objects.update(id="another")
    for command in (["serve", "--port", "0"], ["worker"], ["audit", "--remove-orphans"]):
        assert "belong to another database" in refusal(*command)
    call_command("flush", interactive=False)
    assert "belong to another database" in refusal("serve", "--port", "0")
    assert (marks.read(marks.INSTALLATION), set(store.stored_keys())) == (own_id, files)


def test_an_installation_from_before_the_ids_is_known_by_its_files(photos, owner, home):
    job_id = launch(photos, owner, "patsi-cedd").job_id
    for name in (str(job_id), "2024"):
        (home / "work" / name).mkdir(parents=True)
        (home / "work" / name / "file").touch()
    installation.check(may_be_new=True)
    installation.claim()
    assert Installation.objects.get().id == marks.read(marks.INSTALLATION)
    assert (job_folder(job_id) / "file").exists()
    assert [path.name for path in (home / "work").iterdir()] == ["2024"]

    Installation.objects.all().delete()
    for folder in sorted((home / "content").iterdir())[3:]:
        shutil.rmtree(folder)
    with pytest.raises(InputError, match="belong to another database"):
        installation.check(may_be_new=True)


def test_an_empty_home_may_change_its_database_but_no_worker_joins_from_it(project):
    installation.claim()
    marks.write(marks.INSTALLATION, "of an earlier start")
    assert "belongs to another installation" in refusal("worker")
    installation.check(may_be_new=True)


def test_files_that_an_upgrade_replaces_stay_for_a_while(photos, monkeypatch):
    photo, other = photos.photos.all()[:2]
    monkeypatch.setattr(database, "is_migrated", lambda: False)
    replace = photos.photos.filter(pk=photo.pk).update
    monkeypatch.setattr(database, "call_command", lambda *_, **__: replace(stored=other.stored))
    database.migrate()
    store.collect()
    assert store.path_of(photo.stored).exists()
    assert audit().is_clean


def test_sqlite_is_refused_on_a_network_disk_and_on_another_machine(monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("is about SQLite")
    folder = os.path.dirname(connection.settings_dict["NAME"])  # noqa: PTH120
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    marks.write(marks.HOST, "elsewhere")
    assert "belongs to the server on elsewhere" in refusal("worker")

    mounts.append(SimpleNamespace(mountpoint=folder, fstype="nfs4"))
    assert "belongs to the server on elsewhere" in refusal("audit")
    marks.remove(marks.HOST)
    for command in (["serve", "--port", "0"], ["worker"]):
        assert "on a network file system (nfs4)" in refusal(*command)
    assert CliRunner().invoke(main, ["audit"]).exit_code == 0
