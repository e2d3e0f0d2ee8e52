import numpy as np
import pytest
from click.testing import CliRunner

from labelpond.segmentation.reading import find_cases, load_case, read_volume
from labelpond_web.cli import main
from tests.dicom_files import write_series


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def study(phantoms, tmp_path):
    flair = read_volume(next(phantoms.rglob("*flair*")))
    slices = flair.data[::2, ::2, ::2].T.clip(0).astype(np.uint16)
    fields = {"PixelSpacing": [4, 4], "SeriesDescription": "FLAIR"}
    write_series(tmp_path / "p1", np.eye(3), slices, range(len(slices)), **fields)
    return tmp_path / "p1"


def test_segment_writes_the_same_mask_in_every_format(study, tmp_path):
    formats = ("--also", "seg.nrrd", "--also", "dicom-seg")
    assert run("segment", study, "--out", tmp_path / "out", *formats).exit_code == 0
    masks = tmp_path / "out/masks"
    expected = read_volume(masks / "p1.nii.gz").data
    assert expected.any()
    assert np.array_equal(read_volume(masks / "p1.seg.nrrd").data, expected)
    export = ("export-mask", masks / "p1.seg.nrrd", masks / "again.dcm", "--dicom", study)
    assert run(*export).exit_code == 0
    assert "exists already" in run(*export).output
    for name in ("p1.seg.dcm", "again.dcm"):
        (masks / name).replace(study / "seg.dcm")
        assert np.array_equal(load_case(find_cases(study)[0][0]).mask.data, expected)


def test_dicom_seg_needs_dicom(phantoms, tmp_path):
    refused = run("segment", phantoms, "--out", tmp_path / "out", "--also", "dicom-seg")
    assert "these scans are not DICOM" in refused.output
    mask = next(phantoms.rglob("*flair*"))
    assert "give --dicom" in run("export-mask", mask, tmp_path / "a.dcm").output
