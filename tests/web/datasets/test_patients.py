import gzip
import io
import re
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from labelpond_web.datasets.importing.privacy import Redactor
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.patients import delete_patient
from labelpond_web.datasets.steps import scans as scan_steps
from labelpond_web.deletion import services as deletion
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.models import Role
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import apply_model


def dicom_slice(position, **fields):
    header = pydicom.Dataset()
    header.file_meta = pydicom.dataset.FileMetaDataset()
    header.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    header.SOPClassUID, header.Modality = pydicom.uid.MRImageStorage, "MR"
    header.StudyInstanceUID, header.SeriesInstanceUID = "1.2.3", "1.2.3.4"
    header.PatientName, header.PatientID = "Surname^Given", "ID90210"
    header.PatientBirthDate, header.SeriesDescription = "19700131", "FLAIR Surname"
    header.ImagePositionPatient, header.PixelSpacing = [0, 0, 2 * position], [1, 1]
    header.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    header.update(fields)
    seed = [position, *repr(fields).encode()]
    pixels = np.random.default_rng(seed).integers(0, 900, (16, 16), np.uint16)
    header.set_pixel_data(pixels, "MONOCHROME2", 16)
    header.save_as(content := io.BytesIO(), enforce_file_format=True)
    return content.getvalue()


@pytest.fixture
def dicom():
    files = {f"Surname Given/ID90210_{at}.dcm": dicom_slice(at) for at in (0, 1, 2, 4, 5)}
    files["Surname Given/letter 1970-01-31 Surname.pdf"] = b"%PDF"
    files["Surname Given/ID90210_cut.dcm"] = dicom_slice(9)[:150]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return {"Surname_19700131.zip": content.getvalue()}


def database():
    return str([list(model._base_manager.values_list()) for model in apps.get_models()])


@pytest.mark.parametrize("codes", [True, False])
def test_dicom_identifiers_reach_no_table_page_log_or_file(
    signed_in, project, sent, submit, dicom, finish_jobs, stored_files, caplog, codes
):
    imported = sent(dicom)
    submit(imported, codes=codes)
    waiting = [project.get_absolute_url(), imported.get_absolute_url()]
    waiting.append(reverse("import-case", args=[imported.pk, 0]))
    seen = [*(signed_in.get(url).text for url in waiting), database()]
    signed_in.post(imported.get_absolute_url(), {"kind": "scans", "codes": codes, "confirm": ""})
    seen.append(database())
    finish_jobs()

    dataset = Dataset.objects.get()
    assert [str(each) for each in dataset.current.references.all()] == ["case-001"]
    assert dataset.imports.get().problems.count() >= 2
    for route in ("browse", "versions", "import-report"):
        seen.append(signed_in.get(reverse(route, args=[dataset.pk])).text)
    (only,) = stored_files()
    seen += [database(), caplog.text, gzip.decompress(only.read_bytes()).decode("latin-1")]
    assert not re.findall("surname|id90210|1970-?01-?31", str(seen), re.IGNORECASE)


@pytest.mark.parametrize("kind", ["scans", "photos"])
def test_a_header_that_gives_no_scan_still_hides_its_patient(added, picture, kind):
    scan = nibabel.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.eye(4)).to_bytes()
    files = {
        "Surname Given/t2.nii": scan,
        "Surname Given/plan.dcm": dicom_slice(0, Modality="RTSTRUCT"),
        "Surname Given/ID90210.jpg": picture(0),
    }
    dataset = added(files, kind=kind)
    assert dataset.cases.count() + dataset.photos.count() == 1
    assert not re.findall("surname|id90210", database(), re.IGNORECASE)


def study(patient, date="20200301"):
    fields = {"PatientID": patient, "StudyDate": date, "StudyInstanceUID": f"1.{date}"}
    return {f"{patient}/{date}/{at}.dcm": dicom_slice(at, **fields) for at in range(2)}


def names(dataset):
    return sorted(map(str, Dataset.objects.get(pk=dataset.pk).current.references.all()))


def test_a_patient_keeps_their_code_and_nobody_inherits_it(added, owner):
    dataset = added(study("MRN111") | study("MRN222"))
    added(study("MRN222"), dataset)
    assert names(dataset) == ["case-001", "case-002"]
    added(study("MRN111", "20210301"), dataset)
    delete_patient(dataset.cases.get(name="case-002"), owner)
    added(study("MRN333"), dataset, codes=False)
    assert names(dataset) == ["case-001", "case-001_visit2", "case-003"]
    assert "MRN" not in database()
    elsewhere = added(study("MRN111")).cases.get()
    assert elsewhere.patient_key != dataset.cases.get(name="case-001").patient_key


def test_the_same_scans_without_identifiers_are_not_added_twice(added):
    dataset = added(files := study("Anonymous"))
    added(files, dataset)
    assert names(dataset) == ["case-001"]


def test_only_the_sender_gets_the_key_and_only_before_the_import(
    signed_in, sent, added, submit, member, owner
):
    dataset = added(study("MRN111"))
    imported = sent(study("MRN222"), dataset)
    url = reverse("import-key", args=[imported.pk])
    page = signed_in.get(imported.get_absolute_url()).text
    assert url in page
    assert "for case-0" not in page
    row = "case-002,MRN222,Surname^Given,20200301,MRN222/20200301"
    assert signed_in.get(url).text.splitlines()[1] == row
    signed_in.force_login(member(Role.EDITOR))
    assert signed_in.get(url).status_code == 404
    signed_in.force_login(owner)
    added(study("MRN333"), dataset)
    assert "codes have changed" in submit(imported, confirm="").text
    assert "case-003,MRN222" in signed_in.get(url).text
    submit(imported, confirm="")
    assert names(dataset) == ["case-001", "case-002", "case-003"]
    assert signed_in.get(url).status_code == 404
    assert "MRN" not in database()


def test_deleting_a_patient_keeps_the_report_lines_of_a_longer_name(added, owner):
    scan = nibabel.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.eye(4)).to_bytes()
    files = {f"{case}_{role}.nii": scan for case in ("p1", "p1_2") for role in ("t2", "adc")}
    dataset = added(files | {"p1_3_t2.nii": b"cut"})
    delete_patient(dataset.cases.get(name="p1"), owner)
    kept = sorted(problem.path for problem in dataset.imports.get().problems.all())
    assert kept == ["p1_2_adc.nii", "p1_3"]


@pytest.mark.parametrize(
    "paths",
    [
        ["Withdrawn_t2.nii", "other_t2.nii"],
        ["Withdrawn.nii"],
        ["Withdrawn/t2.nii"],
        ["Withdrawn/before/t2.nii", "Withdrawn/after/t2.nii"],
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_no_default_name_outlives_a_patient(added, owner, paths, is_zipped):
    scan = nibabel.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.eye(4)).to_bytes()
    files = dict.fromkeys(paths, scan)
    if is_zipped:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in paths:
                archive.writestr(path.removeprefix("Withdrawn/"), scan)
        files = {"Withdrawn.zip": content.getvalue()}
    dataset = added(files)
    assert (dataset.name, added({"b_t2.nii": scan}).name) == ("Scans", "Scans (2)")
    while case := dataset.cases.exclude(name="other").first():
        delete_patient(case, owner)
    assert "Withdrawn" not in database()


def test_a_shared_upload_that_names_a_patient_loses_its_whole_name(added, owner):
    scan = nibabel.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.eye(4)).to_bytes()
    dataset = added({f"Surname_Forename/{case}_t2.nii": scan for case in ("surname", "other")})
    assert "Forename" in database()
    delete_patient(dataset.cases.get(name="surname"), owner)
    assert not re.findall("surname|forename", database(), re.IGNORECASE)


def test_a_deleted_patient_leaves_no_name_in_sqlites_files(added, owner):
    if connection.vendor != "sqlite":
        pytest.skip("is about SQLite")
    file = Path(connection.settings_dict["NAME"])

    def is_named():
        return any(b"Withdrawn" in each.read_bytes() for each in file.parent.glob(f"{file.name}*"))

    scan = nibabel.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.eye(4)).to_bytes()
    dataset = added({"study/Withdrawn_t2.nii": scan, "study/other_t2.nii": scan})
    assert is_named()
    deletion.delete_patient(dataset.cases.get(name="Withdrawn"), owner)
    assert not is_named()


@pytest.fixture
def refused():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("/export/Othername/1.dcm", dicom_slice(0))
    return {"more.zip": content.getvalue()}


def test_only_its_sender_is_told_which_member_got_an_archive_refused(client, sent, refused, member):
    imported = sent(refused)
    assert "Othername" in client.get(imported.get_absolute_url()).text
    client.force_login(editor := member(Role.EDITOR))
    bearer = {"Authorization": f"Bearer {create_token(editor, 'script')}"}
    for url in (imported.get_absolute_url(), reverse("api:get_import", args=[imported.pk])):
        text = client.get(url, headers=bearer).text
        assert "could not be unpacked" in text
        assert "Othername" not in text + database()


def test_the_report_names_no_member_of_a_refused_archive(added, dicom, refused):
    assert (
        added(dicom | refused).imports.last().problems.filter(reason__contains="outside").exists()
    )
    assert "Othername" not in database()


def test_an_unforeseen_error_quotes_no_name(sent, dicom, monkeypatch, caplog):
    def fail(files, folder):
        raise ValueError(files.sources["flair"].path)

    monkeypatch.setattr(scan_steps, "store_case", fail)
    assert "ValueError" in sent(dicom, preview=False).job.error
    assert "Traceback" in caplog.text
    assert "surname" not in (caplog.text + database()).casefold()


def test_codes_hide_names_and_go_on_from_the_datasets_last(added, phantoms, files_of, dicom):
    files = files_of(phantoms) | {"phantom_03/phantom_03_flair.nii.gz": b"cut", "phantom.pdf": b"%"}
    dataset = added(dicom, added(files, codes=True))
    names = [str(each) for each in dataset.current.references.all()]
    assert names == ["case-001", "case-002", "case-004"]  # the report says that case-003 was cut
    assert "phantom" not in database()


def test_only_whole_names_are_hidden():
    hide = Redactor(["Ab Cd/mask/ab_1.nii.gz", "2/scan.dcm"]).hide
    assert hide("AB CD/ab_1.nii.gz: The mask of ab_1 is about 2 mm.") == (
        "…/…: The mask of … is about 2 mm."
    )


def test_deleting_a_patient_takes_all_that_came_from_them(
    signed_in, owner, added, scans, phantoms, files_of, finished, finish_jobs, stored_files
):
    rest = {path: content for path, content in files_of(phantoms).items() if "02" in path}
    other = added(rest, name="Other")
    alone, run, trained = (
        finished(other, "paper"),
        finished(scans, "paper"),
        finished(scans, "paper"),
    )
    Run.objects.filter(pk=trained.pk).update(model="fitted")
    trained.refresh_from_db()
    apply_model(trained, other, owner)
    gone = scans.cases.get(name="phantom_01")
    theirs = {*(scan.file() for scan in gone.scans.all()), gone.references.get().files().mask}
    assert run.metrics["dice"] != alone.metrics["dice"]

    signed_in.post(reverse("delete-patient", args=[scans.pk]), {"case": gone.pk})
    finish_jobs()
    assert set(Run.objects.all()) == {alone, run}
    assert Run.objects.get(pk=run.pk).metrics["dice"] == alone.metrics["dice"]
    assert scans.versions.get().counts == other.current.counts
    assert not theirs & set(stored_files())
    assert "phantom_01" not in database()
