import hashlib
import os
import shutil
from collections import namedtuple
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labelpond_web.datasets.models import Dataset, Import, Upload
from labelpond_web.jobs.models import Job
from labelpond_web.jobs.sweep import sweep
from labelpond_web.projects.models import Role


def test_an_upload_resumes_whatever_became_of_its_chunks(
    signed_in, begin, scenes, zip_of, finish_jobs
):
    content = zip_of(scenes).read_bytes()
    manifest = [["scenes.zip", len(content), 7]]
    url = begin(manifest, preview=False).json()["url"]

    def put(start, end):
        return signed_in.put(f"{url}?offset={start}", content[start:end]).json()

    assert put(0, 1000)["received"] == 1000
    assert put(2000, 3000)["received"] == 1000  # it would leave a gap
    assert put(0, 500)["received"] == 1000  # a late repeat
    assert put(900, 1500)["received"] == 1500
    again = begin(manifest, preview=False).json()
    assert (again["url"], again["received"], again["page"]) == (url, 1500, None)
    assert put(1500, None)["page"] == put(1500, None)["page"]  # as if the first answer was lost
    finish_jobs()
    imported = Import.objects.get()
    assert imported.checksum == hashlib.sha256(content).hexdigest()
    assert (imported.dataset.name, imported.dataset.kind) == ("scenes", "photos")
    assert not imported.staging.folder.exists()


def test_an_edited_file_does_not_continue_its_old_upload(begin):
    assert begin([["a.zip", 9, 1]]).json()["url"] != begin([["a.zip", 9, 2]]).json()["url"]


def test_only_its_sender_adds_to_an_upload_and_never_past_its_size(client, begin, member):
    url = begin([["a.zip", 4, 0]]).json()["url"] + "?offset=0"
    assert client.put(url, b"12345").status_code == 400
    client.force_login(member(Role.EDITOR))
    assert client.put(url, b"1234").status_code == 404
    assert Upload.objects.get().received == 0


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ([["../a.jpg", 1, 0]], "outside"),
        ([["/a.jpg", 1, 0]], "outside"),
        ([["a.jpg", 1, 0], ["./a.jpg", 1, 0]], "Two of the files"),
        ([["a.jpg", -1, 0], ["b.jpg", 5, 0]], "a name and a size"),
        ([["a.zip", 10**12, 0]], "LABELPOND_MAX_UPLOAD_BYTES"),
        ([], "nothing to upload"),
        ("a.zip", "valid list"),
    ],
)
def test_a_bad_list_of_files_is_refused_before_any_is_sent(begin, manifest, cause, stored_files):
    assert cause in begin(manifest).text
    assert not stored_files()


def test_an_upload_is_refused_without_room_to_unpack_it(begin, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(3 * 10**9))
    assert "free" in begin([["a.zip", 2 * 10**9, 0]]).text
    assert begin([["a.zip", 10**9, 0]]).status_code == 200


@pytest.mark.parametrize("packing", ["folder", "gztar", "zip beside tables"])
def test_any_packing_gives_the_same_dataset(
    added, photos, scenes, files_of, tags_of, tmp_path, packing
):
    files = files_of(scenes)
    expected = tags_of(photos.current)
    if packing == "folder":
        files = {f"scenes/{path}": content for path, content in files.items()}
        files |= {"scenes/.DS_Store": b"junk", "__MACOSX/._a.jpg": b"junk"}
    else:
        tables = {name: files[name] for name in files if name.endswith(".csv")}
        inner = scenes if packing == "gztar" else next(p for p in scenes.iterdir() if p.is_dir())
        form = packing.split()[0]
        archive = tmp_path / shutil.make_archive(tmp_path / inner.name, form, inner)
        files = {archive.name: archive.read_bytes()} | (tables if form == "zip" else {})
    assert tags_of(added(files).current) == expected


def test_abandoned_uploads_and_previews_expire(signed_in, begin, sent, picture, stored_files):
    signed_in.put(begin([["a.zip", 9, 0]]).json()["url"] + "?offset=0", b"PK")
    sent({"a.jpg": picture(0)})
    long_ago = timezone.now() - timedelta(days=4)
    Upload.objects.update(created=long_ago)
    sweep()
    unfinished = Upload.objects.get(imported=None)  # begun long ago, but still moving
    assert Import.objects.exists()

    os.utime(unfinished.staging.stream, (0, long_ago.timestamp()))
    Job.objects.update(finished=long_ago)
    sweep()
    assert not any(model.objects.exists() for model in (Upload, Import, Dataset))
    assert not stored_files()


def test_an_unfinished_upload_can_be_discarded(signed_in, begin, project, stored_files):
    signed_in.put(begin([["a.zip", 9, 0]]).json()["url"] + "?offset=0", b"PK")
    discard = reverse("discard-upload", args=[Upload.objects.get().pk])
    assert discard in signed_in.get(project.get_absolute_url()).text
    signed_in.post(discard)
    assert not stored_files()


def test_a_damaged_archive_among_other_files_is_named(owner, added, sent, picture):
    dataset = added({"a.jpg": picture(0), "old.zip": b"PK cut short"})
    assert dataset.imports.last().problems.get().path == "old.zip"
    refused = sent({"images.zip": b"PK", "labels.csv": b"a,b"})
    assert "images.zip was skipped" in refused.failure_for(owner)
