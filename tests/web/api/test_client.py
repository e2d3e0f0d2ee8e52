"""`labelpond.Client` against a real server. Jobs run whenever the client would wait for them."""

import shutil
from types import SimpleNamespace

import nibabel
import pytest

import labelpond
from labelpond.public.client import ServerError, connection, uploads
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.services import create_project
from tests.examples import run_examples


@pytest.fixture
def token(owner, finish_jobs, monkeypatch):
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=lambda _: finish_jobs()))
    return create_token(owner, "test")


@pytest.fixture
def remote(live_server, token):
    return labelpond.Client(live_server.url, token)


def test_the_docstrings_example_runs(live_server, token, scenes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.make_archive("photos", "zip", scenes)
    run_examples(labelpond.Client, url=live_server.url, token=token)


def test_an_interrupted_upload_goes_on_where_it_stopped(remote, scenes, monkeypatch):
    monkeypatch.setattr(uploads, "BYTES_PER_CHUNK", 50_000)
    read, offsets = uploads.FileStream.read, []

    def read_and_stop_once(stream, offset):
        offsets.append(offset)
        if len(offsets) == 3:
            raise KeyboardInterrupt
        return read(stream, offset)

    monkeypatch.setattr(uploads.FileStream, "read", read_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        remote.upload(scenes, name="Scenes")
    dataset = remote.upload(scenes, name="Scenes")
    assert offsets[:4] == [0, 50_000, 100_000, 100_000]
    assert [each.name for each in remote.datasets()] == ["Scenes"]

    baseline, run = dataset.run("frequency"), dataset.run("patsi-cedd", k=3)
    local = labelpond.annotate(scenes, preset="patsi-cedd", k=3)
    assert (run.metrics["map"], run.tags) == (pytest.approx(local.metrics["map"]), local.tags)
    assert baseline.compare(run)["differences"][str(run.id)]["estimate"] > 0


def test_masks_are_downloaded(remote, phantoms, tmp_path):
    [mask] = remote.upload(phantoms / "phantom_01").run("paper").save_masks(tmp_path / "masks")
    assert nibabel.load(mask).get_fdata().any()


def test_refusals_say_why(remote, live_server, owner, tmp_path):
    with pytest.raises(ServerError, match="does not accept this token"):
        labelpond.Client(live_server.url, "wrong").datasets()
    (tmp_path / "notes.txt").write_text("Nothing to import.")
    with pytest.raises(ServerError, match=r"(?i)no photos"):
        remote.upload(tmp_path / "notes.txt")
    create_project(owner, "Second")
    with pytest.raises(labelpond.InputError, match="Choose one project"):
        remote.datasets()
