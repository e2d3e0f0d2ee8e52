"""Masks with named segments, read and written: Slicer's files, DICOM SEG and RTSTRUCT."""

import os
import shutil
import subprocess
import sysconfig

import highdicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from labelpond.inspection import inspect
from labelpond.segmentation.grids import resample
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.reading import (
    VolumeSource,
    load_case,
    read_volume,
    survey_scans,
    write_volume,
)
from labelpond.segmentation.volume import Volume
from labelpond.segmentation.writing import export_mask
from tests.dicom_files import dataset, header, write_series

SCAN = np.random.default_rng(0).integers(0, 4000, (6, 10, 12)).astype(np.uint16)
LABELS = np.zeros(SCAN.shape, np.uint8)  # slices, rows, columns
LABELS[1, 2:8, 3:9], LABELS[1, 3:5, 4:6], LABELS[3:5, 1:3, 1:4] = 2, 1, 4
OBLIQUE = Rotation.from_euler("xyz", [100, 10, 17], degrees=True).as_matrix()
FIELDS = {"SeriesDescription": "FLAIR", "FrameOfReferenceUID": "1.9", "SeriesInstanceUID": "1.8"}
FIELDS |= {"SliceThickness": 2.5, "StudyDate": "20200301", "StudyTime": "120000", "StudyID": "1"}


def write_slicer(folder, layers, segments):
    """`segments` are a name, a layer and a value each."""
    folder.mkdir(exist_ok=True)
    sitk.WriteImage(sitk.GetImageFromArray(SCAN), folder / "4 AX FLAIR.nrrd")
    image = sitk.Compose([sitk.GetImageFromArray(np.uint8(layer)) for layer in layers])
    for place, values in enumerate(segments):
        for key, value in zip(("Name", "Layer", "LabelValue"), values, strict=False):
            image.SetMetaData(f"Segment{place}_{key}", str(value))
    sitk.WriteImage(image, folder / "Segmentation.seg.nrrd")


def masks_in(folder, **options):
    survey = survey_scans(folder, **options)
    return [load_case(case).mask.data.T for case in survey.cases], survey.label_names


def test_a_segments_name_has_one_label_in_every_case(tmp_path):
    first, second = LABELS == 1, LABELS == 2
    write_slicer(tmp_path / "p1", [first + 2 * second], [("core", 0, 1), ("rim", 0, 2)])
    write_slicer(tmp_path / "p2", [2 * first + second], [("Rim", 0, 1), ("core", 0, 2)])
    masks, names = masks_in(tmp_path)
    assert names == {1: "core", 2: "rim"}
    assert np.array_equal(masks, [first + 2 * second] * 2)
    masks, _ = masks_in(tmp_path, known_labels={1: "cyst", 7: "rim"})
    assert np.array_equal(masks, [2 * first + 7 * second] * 2)


@pytest.mark.parametrize("is_old", [False, True])
def test_layers_become_one_mask_in_brats_values_without_the_brain(tmp_path, is_old):
    layers = [LABELS == 1, LABELS > 0, LABELS == 4, SCAN >= 0]
    names = ["Necrosis", "Edema", "Enhancing tumor", "Brain"]
    segments = [(name,) if is_old else (name, layer, 1) for layer, name in enumerate(names)]
    write_slicer(tmp_path, layers, segments)
    assert np.array_equal(masks_in(tmp_path)[0], [LABELS])
    assert "left out: Brain" in inspect(tmp_path).notes[1]


@pytest.fixture
def study(tmp_path):
    """A folder with one oblique series, beside a NIfTI mask on its voxels."""
    write_series(tmp_path / "p1", OBLIQUE, SCAN, **FIELDS)
    scan = read_volume(survey_scans(tmp_path).cases[0].scans["flair"])
    write_volume(Volume(LABELS.T, scan.affine), tmp_path / ".mask.nii.gz")
    return tmp_path / "p1"


@pytest.fixture
def mask(study):
    return study.with_name(".mask.nii.gz")


def test_itk_reads_our_seg_nrrd(mask, tmp_path):
    export_mask(mask, out := tmp_path / "a.seg.nrrd")
    ours, expected = sitk.ReadImage(out), sitk.ReadImage(mask)
    assert np.array_equal(sitk.GetArrayFromImage(ours), LABELS)
    corner = (11, 9, 5)
    assert ours.TransformIndexToPhysicalPoint(corner) == pytest.approx(
        expected.TransformIndexToPhysicalPoint(corner), abs=1e-3
    )
    keys = ("Name", "LabelValue", "Color")
    described = [ours.GetMetaData(f"Segment1_{key}") for key in keys]
    assert described == ["oedema", "2", "0.000000 0.619608 0.450980"]


@pytest.mark.parametrize("by_way_of_slicer", [False, True])
def test_our_dicom_seg_refers_to_its_series_and_reads_back(study, mask, by_way_of_slicer):
    if by_way_of_slicer:
        export_mask(mask, mask := mask.with_name(".a.seg.nrrd"))
    out = study / "seg.dcm"
    assert export_mask(mask, out, dicom=study) == []
    written = highdicom.seg.segread(out)
    uids = [pydicom.dcmread(study / f"0{n * 5 % 6}").SOPInstanceUID for n in range(6)]
    theirs = written.get_pixels_by_source_instance(
        uids, combine_segments=True, assert_missing_frames_are_empty=True
    )
    assert np.array_equal(theirs, np.minimum(LABELS, 3))
    assert written.PatientName == "Zümmy^Testa"
    masks, names = masks_in(study)
    assert np.array_equal(masks, [LABELS])
    assert names == {label.value: label.name for label in BRATS.labels}


def test_a_dicom_seg_without_its_series_keeps_its_place(study, mask, tmp_path):
    export_mask(mask, out := tmp_path / "seg.dcm", dicom=study)
    alone = read_volume(VolumeSource((out,), "dicom_seg", "seg", labels=(1, 2, 4)))
    assert np.array_equal(resample(alone, read_volume(mask), labels=True).data.T, LABELS)


@pytest.mark.parametrize("kind", ["LABELMAP", "FRACTIONAL"])
def test_the_other_kinds_of_dicom_seg(study, mask, kind):
    export_mask(mask, out := study / "seg.dcm", dicom=study)
    binary = highdicom.seg.segread(out)
    sources = [pydicom.dcmread(study / f"0{n * 5 % 6}") for n in range(6)]
    for source in sources:
        source.update({"PatientSex": "", "AccessionNumber": ""})
    pixels = np.stack([value == LABELS for value in (1, 2, 4)], axis=-1)
    pixels = pixels * 0.5 + 0.2 if kind == "FRACTIONAL" else pixels
    described = [binary.get_segment_description(number) for number in (1, 2, 3)]
    numbers = ("1.5", 2, "1.6", 1, "maker", "model", "1", "1")
    highdicom.seg.Segmentation(sources, pixels, kind, described, *numbers).save_as(out)
    assert np.array_equal(masks_in(study)[0], [LABELS])


def test_a_dicom_seg_for_one_echo_of_an_enhanced_file(tmp_path):
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[2, 0.5], SliceThickness=1)],
    )
    own = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, -(frame // 2)])],
            MREchoSequence=[dataset(EffectiveEchoTime=[11, 99][frame % 2])],
        )
        for frame in range(12)
    ]
    file = header(SCAN.repeat(2, axis=0), **FIELDS | {"SeriesDescription": "T2"})
    file.SharedFunctionalGroupsSequence, file.PerFrameFunctionalGroupsSequence = [shared], own
    file.SOPClassUID = pydicom.uid.EnhancedMRImageStorage
    file.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    scan = read_volume(survey_scans(tmp_path).cases[0].scans["t2"])
    write_volume(Volume(LABELS.T, scan.affine), mask := tmp_path / ".mask.nii.gz")
    export_mask(mask, tmp_path / "seg.dcm", dicom=tmp_path)
    assert np.array_equal(masks_in(tmp_path)[0], [LABELS])


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="dicom3tools is not installed")
def test_our_dicom_seg_is_valid(study, mask, tmp_path):
    export_mask(mask, out := tmp_path / "seg.dcm", dicom=study)
    said = subprocess.run(["dciodvfy", out], capture_output=True, text=True, errors="replace")
    lines = said.stderr.splitlines()
    assert "Segmentation" in lines
    assert [line for line in lines if line.startswith("Error")] == []


def test_dcmqi_reads_the_same_voxels(study, mask, tmp_path):
    tools = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    if not (converter := shutil.which("segimage2itkimage", path=tools)):
        pytest.skip("dcmqi is not installed")
    export_mask(mask, out := tmp_path / "seg.dcm", dicom=study)
    command = [converter, "--inputDICOM", out, "--outputDirectory", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    expected, parts = sitk.ReadImage(mask), sorted(tmp_path.glob("*.nrrd"))
    moved = (sitk.Resample(sitk.ReadImage(p), expected, interpolator=1) for p in parts)
    assert np.array_equal(sum(map(sitk.GetArrayFromImage, moved)), np.minimum(LABELS, 3))


def write_rtstruct(path, regions):
    """`regions` have a name, a purpose, and boxes: a slice with first and last column and row."""

    def contour(depth, left, right, top, bottom):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        points = np.array([(0.5 * x, 2 * y, 3 * depth) for x, y in corners]) @ OBLIQUE + [7, 8, 9]
        data = points.round(6).ravel().tolist()
        return dataset(ContourGeometricType="CLOSED_PLANAR", ContourData=data)

    file = header(SCAN[0], Modality="RTSTRUCT")
    file.ReferencedFrameOfReferenceSequence = [dataset(FrameOfReferenceUID="1.9")]
    file.StructureSetROISequence, file.ROIContourSequence = [], []
    file.RTROIObservationsSequence = []
    for number, (name, purpose, boxes) in enumerate(regions, start=1):
        contours = [contour(*box) for box in boxes]
        file.StructureSetROISequence.append(dataset(ROINumber=number, ROIName=name))
        file.ROIContourSequence.append(
            dataset(ReferencedROINumber=number, ContourSequence=contours)
        )
        observed = dataset(ReferencedROINumber=number, RTROIInterpretedType=purpose)
        file.RTROIObservationsSequence.append(observed)
    file.save_as(path, enforce_file_format=True)


@pytest.mark.parametrize("margin", [0, 0.5], ids=["through centres", "along edges"])
def test_an_rtstruct_gives_its_tumour_with_its_holes(study, margin):
    outer, hole = (1, 3 - margin, 8 + margin, 2 - margin, 7 + margin), (1, 3.5, 5.5, 2.5, 4.5)
    whole = [(1, 0, 11, 0, 9)]
    regions = [("Patient", "EXTERNAL", whole), ("PTV_60", "PTV", whole), ("GTV", "", [outer, hole])]
    write_rtstruct(study / "RS.dcm", regions)
    masks, names = masks_in(study)
    assert np.array_equal(np.array(masks) > 0, [LABELS == 2])
    assert list(names.values()) == ["GTV"]


def test_an_rtstruct_of_organs_alone_is_no_reference(study):
    write_rtstruct(study / "RS.dcm", [("Brain", "ORGAN", [(1, 0, 11, 0, 9)])])
    found = survey_scans(study)
    assert found.cases[0].mask is None
    assert "only the brain" in found.problems[0].reason


@pytest.mark.parametrize("kind", ["seg.dcm", "RS.dcm", "a.seg.nrrd", "00", "t2.json"])
def test_damaged_files_give_results_or_clear_errors(study, mask, kind):
    path = study / kind
    if kind == "RS.dcm":
        write_rtstruct(path, [("GTV", "GTV", [(1, 3, 8, 2, 7)])])
    elif kind == "t2.json":
        shutil.copy(mask, study / "t2.nii.gz")
        fields = '"EchoTime": 0.1, "ImageType": ["M"], "SeriesNumber": 2, "ProtocolName": "t2"'
        path.write_text(f"{{{fields}}}")
    elif kind != "00":
        export_mask(mask, path, dicom=study if kind == "seg.dcm" else None)
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for _ in range(int(os.environ.get("LABELPOND_FUZZ_ROUNDS", 25))):
        damaged = bytearray(whole)
        for place in random.integers(len(whole), size=random.integers(1, 4)):
            damaged[place] = random.choice([*b"\0\xff-9e.\\ [", random.integers(256)])
        path.write_bytes(damaged[: random.integers(len(whole) * 5)])
        found = inspect(study, kind="scans")
        assert found.items or found.problems
        assert "77301" not in repr(found)
