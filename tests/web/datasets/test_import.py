import csv
import shutil

from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond.annotation.reading import read_collection
from labelpond.errors import Problem
from labelpond_web.datasets.importing.imports import report
from labelpond_web.datasets.models import Finding
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.services import delete
from labelpond_web.jobs import store
from labelpond_web.jobs.models import State
from tests.uploading import upload_archive


def test_an_import_keeps_each_photo_with_its_labels(photos, scenes):
    read, stored = read_collection(scenes), photos.current.photo_labels
    for row, photo in enumerate(photos_in_order(stored.photo_ids)):
        assert photo.file().path.read_bytes() == (read.root / photo.path).read_bytes()
        original = read.photos.index(photo.path)
        assert stored.labels.tags_of(row) == read.labels.tags_of(original)
        assert stored.labels.split[row] == read.labels.split[original]
    assert len(stored.photo_ids) == 60


def test_an_unreadable_photo_is_named_and_the_rest_import(imported, scenes, tmp_path):
    folder = shutil.copytree(scenes, tmp_path / "damaged")
    broken = sorted(folder.rglob("*.jp*g"))[3]
    broken.write_bytes(b"not a photo")
    dataset = imported(folder, "photos")
    assert len(dataset.current.photo_labels.photo_ids) == 59
    assert dataset.imports.get().problems.get(finding="skipped").path.endswith(broken.name)


def test_an_unreadable_case_is_named_and_the_rest_import(imported, phantoms, tmp_path):
    folder = shutil.copytree(phantoms, tmp_path / "damaged")
    broken = next(folder.glob("phantom_01/*flair*"))
    broken.write_bytes(broken.read_bytes()[:2000])
    dataset = imported(folder, "scans")
    assert [str(each) for each in dataset.current.references.all()] == ["phantom_02"]
    assert broken.name in str(dataset.imports.get().problems.get(finding="skipped"))


def test_a_file_that_is_no_archive_fails_with_the_reason(project, owner, finish_jobs, tmp_path):
    (tmp_path / "notes").write_text("not a zip")
    sent = upload_archive(project, owner, tmp_path / "notes", file_name="notes.zip")
    finish_jobs()
    sent.refresh_from_db()
    assert sent.job.state == State.FAILED
    assert "zip" in sent.failure_for(owner)
    assert not project.datasets.exists()


def test_shared_content_goes_with_its_last_dataset(imported, scenes, finished, finish_jobs, home):
    first = imported(scenes, "photos")
    alone = set(store.stored_keys())
    second = imported(scenes, "photos")
    assert set(store.stored_keys()) == alone
    finished(second, "patsi-cedd")

    delete(second)
    finish_jobs()
    assert set(store.stored_keys()) == alone
    delete(first)
    finish_jobs()
    assert not [path for path in home.rglob("*") if path.is_file() and path.stat().st_size]


def test_a_seeded_split_keeps_duplicates_together(added, picture):
    files = {f"{seed}-{side}.jpg": picture(seed, side) for seed in range(20) for side in (128, 150)}
    files |= {f"{seed}-copy.jpg": picture(seed) for seed in range(20)}
    table = "image,labels\n" + "".join(f"{path},sea\n" for path in files)
    stored = added(files | {"labels.csv": table.encode()}).current.photo_labels
    sides = {}
    for photo, side in zip(photos_in_order(stored.photo_ids), stored.labels.split, strict=True):
        sides.setdefault(photo.path.split("-")[0], set()).add(side)
    assert sorted(map(tuple, sides.values())) == [(Split.TRAIN,)] * 16 + [(Split.TEST,)] * 4


def test_the_report_downloads_with_every_finding(signed_in, added, picture):
    files = {"a.jpg": picture(0), "b.jpg": picture(1), "c.jpg": picture(0), "=1+1.jpg": b"broken"}
    files["train.csv"] = b"image,labels\na.jpg,sea\nb.jpg,sky\nlost.jpg,sky\n"
    files["test.csv"] = b"image,labels\nc.jpg,sea\n"
    url = reverse("import-report", args=[added(files).pk])
    text = signed_in.get(url, {"export": "findings.csv"}).getvalue().decode("utf-8-sig")
    rows = {row["Finding"]: row for row in csv.DictReader(text.splitlines())}
    assert rows["Skipped"]["File or case"] == "'=1+1.jpg"
    assert "lost.jpg" in str(rows["Not matched or not used"])
    assert rows["Duplicate"]["Reason"].startswith("The same file as a.jpg. The given split trains")


def test_the_report_pages_and_filters_all_its_findings(signed_in, scans):
    problems = [Problem(f"{number}.txt", "Unread.") for number in range(6020)]
    report(scans.imports.last(), Finding.SKIPPED, problems)
    scans.cases.update(notes=["Resampled."] * 4)

    def shown(parameter, value):
        url = reverse("import-report", args=[scans.pk], query={f"findings-{parameter}": value})
        return [row.values["File or case"] for row in signed_in.get(url).context["table"].page]

    assert shown("page", 2) == [problem.path for problem in problems[25:50]]
    assert shown("page", 241)[19:] == ["6019.txt", *["phantom_01"] * 4, "phantom_02"]
    assert shown("page", 242) == ["phantom_02"] * 3
    assert shown("find", "6007") == ["6007.txt"]
