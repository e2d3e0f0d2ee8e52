import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from labelpond.errors import InputError
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import store
from labelpond_web.operations.audit import audit
from labelpond_web.operations.backup import back_up, restore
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


def test_a_deletion_during_a_backup_leaves_it_consistent(photos, finish_jobs, tmp_path):
    def delete_once(share):
        if photos.pk:
            delete(photos)
            store.collect()

    assert back_up(tmp_path / "backup", delete_once) == []
    assert not list((tmp_path / "backup" / "content").iterdir())
    assert len((tmp_path / "backup/tables/datasets.photo.jsonl").read_text().splitlines()) == 1


def test_a_damaged_file_does_not_cost_the_rest_of_a_backup(photos, settings, tmp_path):
    thumbnail = photos.photos.first().thumbnail
    store.path_of(thumbnail).write_bytes(b"rot")
    back_up(tmp_path / "backup")
    (tmp_path / "backup" / "content" / ".DS_Store").touch()
    call_command("flush", interactive=False)
    settings.HOME = tmp_path / "restored"
    with pytest.raises(InputError, match="0 are missing and 1 damaged"):
        restore(tmp_path / "backup")
    assert photos.photos.count() == 60
    assert audit().damaged == [thumbnail]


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
