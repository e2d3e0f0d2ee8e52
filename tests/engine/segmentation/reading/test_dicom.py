import gzip
import json
import shutil
import subprocess
import traceback

import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom.data import get_testdata_file
from pydicom.uid import RLELossless
from scipy.spatial.transform import Rotation

from labelpond.errors import InputError
from labelpond.inspection import inspect
from labelpond.segmentation.reading import (
    find_cases,
    load_case,
    store_case,
    survey_scans,
)
from tests.dicom_files import SLICES, dataset, header, write_series


def only_scan(root):
    (files,), _ = find_cases(root)
    (scan,) = load_case(files).scans.values()
    return scan


@settings(max_examples=12)
@given(angles=st.tuples(*[st.sampled_from([0, 90, 180, 270, 17])] * 3))
def test_every_orientation_agrees_with_itk(tmp_path_factory, angles):
    folder = tmp_path_factory.mktemp("series")
    paths = write_series(folder, Rotation.from_euler("xyz", angles, degrees=True).as_matrix())
    sitk.WriteImage(sitk.ReadImage(list(map(str, paths))), folder / ".expected.nii")
    scan = only_scan(folder)
    assert np.array_equal(scan.data, SLICES.T)
    np.testing.assert_allclose(scan.affine, nib.load(folder / ".expected.nii").affine, atol=1e-4)


def test_series_in_one_folder_are_split_and_named(tmp_path):
    names = ["t2_tirm_tra_dark-fluid", "AX T2 FSE", "Ax T1 pre", "AxT1+C", "DWI", "3-pl localizer"]
    for number, name in enumerate(names, start=1):
        write_series(tmp_path, slices=SLICES + number, SeriesNumber=number, SeriesDescription=name)
    found = survey_scans(tmp_path)
    scans = load_case(found.cases[0]).scans
    added = {contrast: scan.data[0, 0, 0] - SLICES[0, 0, 0] for contrast, scan in scans.items()}
    assert added == {"flair": 1, "t2": 2, "t1": 3, "t1ce": 4}
    assert [source.label for source in found.unused] == ["(series 5)", "(series 6)"]
    assert sorted(problem.path for problem in found.problems) == ["(series 5)", "(series 6)"]


def test_patients_are_kept_apart_and_masks_find_theirs(tmp_path):
    for folder in ("a/FLAIR", "a/T1", "b/FLAIR"):  # all anonymised to the same ids
        write_series(tmp_path / folder)
    for patient in (1, 2):
        write_series(tmp_path / "c", SeriesNumber=patient, PatientID=f"ID-{patient}")
    nib.save(nib.Nifti1Image(np.ones((2, 2, 2)), np.eye(4)), tmp_path / "b_seg.nii")
    assert {case.name: list(case.sources) for case in find_cases(tmp_path)[0]} == {
        "a": ["flair", "t1"],
        "b": ["flair", "mask"],
        "case-001": ["scan"],
        "case-002": ["scan"],
    }


@pytest.mark.parametrize(
    ("folders", "patient_id", "names"),
    [
        (["QX77301/b", "QX77301/a"], "QX77301", ["case-001_visit1_b", "case-001_visit2_a"]),
        (["", ""], "QX77301", ["case-001_visit1", "case-001_visit2"]),
        (["p/visit1", "p/visit2"], "QX77301", ["p_visit1", "p_visit2"]),
        (["a", "b"], "Anonymous", ["a", "b"]),
    ],
)
def test_one_patient_ids_studies_are_named_as_visits(tmp_path, folders, patient_id, names):
    for number, folder in enumerate(folders, start=1):
        fields = {"PatientID": patient_id, "StudyDate": f"202{number}0301", "SeriesNumber": number}
        write_series(tmp_path / folder, StudyInstanceUID=f"1.{number}", **fields)
    assert [case.name for case in find_cases(tmp_path)[0]] == names


def test_a_missing_slice_is_reported_and_the_rest_stay_in_place(tmp_path):
    write_series(tmp_path, numbers=[0, 1, 3, 4, 5], RescaleSlope=2, RescaleIntercept=-10)
    expected = SLICES * 2.0 - 10
    expected[2] = (expected[1] + expected[3]) / 2
    assert np.array_equal(only_scan(tmp_path).data, expected.T)
    assert "gap after slice 2" in find_cases(tmp_path)[1][0].reason


def test_frames_of_one_file_are_sorted_by_position(tmp_path):
    places = [dataset(ImagePositionPatient=[0, 0, -3 * frame]) for frame in range(6)]
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[2, 0.5])],
    )
    own = [dataset(PlanePositionSequence=[place]) for place in places]
    file = header(
        SLICES, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=own
    )
    file.compress(RLELossless)
    file.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    scan = only_scan(tmp_path)
    assert np.array_equal(scan.data, SLICES[::-1].T)
    assert scan.spacing_mm.tolist() == [0.5, 2, 3]


def test_lossless_jpeg(tmp_path):
    for path, pixels in zip(write_series(tmp_path), SLICES, strict=True):
        packed = tmp_path / ".packed.dcm"
        sitk.WriteImage(sitk.GetImageFromArray(pixels), packed, True, compressor="JPEG")
        file, compressed = pydicom.dcmread(path), pydicom.dcmread(packed)
        assert "JPEG Lossless" in compressed.file_meta.TransferSyntaxUID.name
        file["PixelData"], file.file_meta = compressed["PixelData"], compressed.file_meta
        file.save_as(path)
    assert np.array_equal(only_scan(tmp_path).data, SLICES.T)


def test_twelve_bit_jpeg(tmp_path):
    packed = pydicom.dcmread(path := get_testdata_file("JPGExtended.dcm", download=False))
    packed.ImagePositionPatient, packed.ImageOrientationPatient = [0, 0, 0], [1, 0, 0, 0, 1, 0]
    packed.save_as(tmp_path / "a.dcm")
    expected = sitk.GetArrayFromImage(sitk.ReadImage(path))
    assert expected.max() > 255
    assert np.array_equal(only_scan(tmp_path).data, expected.T)


def test_monochrome1_is_inverted(tmp_path):
    write_series(tmp_path, photometric="MONOCHROME1")
    assert np.array_equal(only_scan(tmp_path).data, SLICES.max() + SLICES.min() - SLICES.T)


def test_a_gantry_tilt_is_stored_so_that_nibabel_and_itk_agree(tmp_path):
    write_series(tmp_path / "in", np.array([[1, 0, 0], [0, 1, 0], [0, -2 / 3, 1]]))
    stored = store_case(find_cases(tmp_path / "in")[0][0], tmp_path).files.scans["scan"]
    ours, itks = nib.load(stored), sitk.ReadImage(stored)
    for depth in (0, 5):  # each slice starts a row before the last
        place = np.array([7 + 0.5 * 2, 8 + 2 * (1 - depth), 9 + 3 * depth])
        voxel = nib.affines.apply_affine(np.linalg.inv(ours.affine), place * [-1, -1, 1])
        assert ours.get_fdata()[*voxel.round().astype(int)] == SLICES[depth, 1, 2]
        assert itks[itks.TransformPhysicalPointToIndex(place.tolist())] == SLICES[depth, 1, 2]


def test_the_late_echo_of_an_enhanced_file_is_the_t2(tmp_path):
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[2, 0.5])],
    )
    own = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, frame // 2])],
            MREchoSequence=[dataset(EffectiveEchoTime=[11, 99][frame % 2])],
        )
        for frame in range(6)
    ]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": own}
    file = header(SLICES, SeriesDescription="T2W_dual_TSE", **groups)
    file.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    assert np.array_equal(only_scan(tmp_path).data, SLICES[1::2].T)
    assert "proton-density image (TE 11 ms)" in find_cases(tmp_path)[1][0].reason


def test_an_original_beats_a_reformat_and_a_recorded_agent_does_not_lose_the_t1(tmp_path):
    agent, derived = {"ContrastBolusAgent": "Gadovist"}, {"ImageType": ["DERIVED", "PRIMARY"]}
    series = [("T1 pre", 6, agent), ("T1 post", 4, agent), ("FLAIR", 4, {}), ("FLAIR", 6, derived)]
    for number, (name, slices, fields) in enumerate(series, start=1):
        fields = {"SeriesNumber": number, "SeriesDescription": name, **fields}
        write_series(tmp_path, numbers=range(slices), **fields)
    labels = {role: source.label for role, source in find_cases(tmp_path)[0][0].sources.items()}
    assert labels == {"t1": "(series 1)", "t1ce": "(series 2)", "flair": "(series 3)"}


@pytest.mark.skipif(not shutil.which("dcm2niix"), reason="dcm2niix is not installed")
@pytest.mark.parametrize("naming", ["%f_%p_%t_%s", "%s_%d", "%s"])
def test_a_study_reads_the_same_before_and_after_dcm2niix(tmp_path, naming):
    slices = np.random.default_rng(0).integers(0, 4000, (6, 16, 20)).astype(np.uint16)
    series = [
        ("Brain FLAIR", {"EchoTime": 24, "RepetitionTime": 2000, "InversionTime": 860}),
        ("Routine 2", {"EchoTime": 120, "RepetitionTime": 9000, "InversionTime": 2250}),
        ("Ax T2 FSE", {"EchoTime": 100, "RepetitionTime": 4000, "RescaleSlope": 2}),
        ("Ax T1 +C", {"EchoTime": 10, "RepetitionTime": 600}),
    ]
    for number, (name, fields) in enumerate(series, start=1):
        axes = Rotation.from_euler("xyz", [40 * number, 5, 0], degrees=True).as_matrix()
        fields |= {"SeriesDescription": name, "ProtocolName": name, "SeriesNumber": number}
        fields |= {"StudyDate": "20200301", "StudyTime": "120000", "RescaleIntercept": 0}
        write_series(tmp_path / "p1", axes, slices + number, **fields)
    (out := tmp_path / "out").mkdir()
    subprocess.run(["dcm2niix", "-f", naming, "-o", out, tmp_path / "p1"], capture_output=True)
    (ours,), (theirs,) = (find_cases(folder)[0] for folder in (tmp_path / "p1", out))
    assert list(ours.scans) == list(theirs.scans) == ["flair", "t2", "t1", "t1ce"]
    for contrast, scan in load_case(ours).scans.items():
        found = nib.as_closest_canonical(nib.Nifti1Image(scan.data, scan.affine))
        expected = nib.as_closest_canonical(nib.load(theirs.scans[contrast].path))
        assert np.array_equal(found.get_fdata(), expected.get_fdata())
        np.testing.assert_allclose(found.affine, expected.affine, atol=1e-3)


@pytest.mark.parametrize(
    ("folder", "fields"),
    [
        ("山田太郎様", {"PatientName": "Yamada^Tarou=山田^太郎=やまだ^たろう"}),
        ("王小東", {"PatientName": "Wang^XiaoDong=王^小東"}),
        ("김민준", {"PatientName": "Kim^Minjun=김^민준"}),
        ("WeiLi2020", {"PatientName": "Li^Wei"}),
        ("BoEk", {"PatientName": "Ek^Bo^A"}),
        ("JDoe", {"PatientName": "Doe^Jane"}),
        ("MRN5550123", {"OtherPatientIDsSequence": [dataset(PatientID="MRN5550123")]}),
    ],
)
def test_each_spelling_of_a_patient_is_hidden(tmp_path, folder, fields):
    write_series(tmp_path / folder, **fields)
    found = survey_scans(tmp_path)
    assert [case.name for case in found.cases] == ["case-001"]
    assert found.redact(f"scans/{folder}/flair") == "scans/[hidden]/flair"


@pytest.mark.parametrize("name", ["ZUEMMY_T", "testaZummy", "mri qx-77301", "03.02.1961"])
def test_nothing_names_the_patient(tmp_path, name, caplog, capfd):
    root = tmp_path / name
    write_series(root / name / "flair", SeriesDescription=f"FLAIR of {name}")
    write_series(root / name / "other", numbers=[0, 1, 3], SeriesNumber=2)
    cut = write_series(root / f"{name} 2", StudyInstanceUID="1.3", StudyDate="20200101")[0]
    cut.write_bytes(cut.read_bytes()[:-20])
    (root / "Unreadable Person").mkdir()
    for file in (f"{name}.pdf", f"{name}/{name}.dcm", "Unreadable Person/1.dcm"):
        (root / file).write_text("x")
    found, checked = survey_scans(root), inspect(root)
    good, bad = sorted(found.cases, key=lambda case: "flair" not in case.scans)
    stored = store_case(good, tmp_path / "kept")
    with pytest.raises(InputError) as raised:
        load_case(bad)
    shown = [
        json.dumps(checked, default=vars, ensure_ascii=False),
        repr(found),
        repr(find_cases(root / name)),
        repr(stored.notes),
        "".join(traceback.format_exception(raised.value)),
        *(str(gzip.decompress(path.read_bytes())) for path in stored.files.scans.values()),
        caplog.text,
        *capfd.readouterr(),
    ]
    assert (len(checked.items), len(checked.problems)) == (1, 6)
    for secret in (name, "Zümmy", "Testa", "77301", "19610203", "Unreadable Person"):
        assert secret not in "\n".join(shown)


@pytest.mark.parametrize("maker", ["ge", "siemens"])
def test_real_series_match_their_conversions_in_world_coordinates(real_data, maker):
    folder = real_data / f"formats/scans/dicom-{maker}"
    scan = only_scan(folder)
    ours = nib.as_closest_canonical(nib.Nifti1Image(scan.data, scan.affine))
    expected = nib.as_closest_canonical(nib.load(folder / "001_ground_truth.nii.gz"))
    assert np.array_equal(ours.get_fdata(), expected.get_fdata())
    np.testing.assert_allclose(ours.affine, expected.affine, atol=1e-3)
