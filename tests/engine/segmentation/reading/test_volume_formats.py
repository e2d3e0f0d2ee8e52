from itertools import permutations

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from labelpond.errors import InputError
from labelpond.segmentation.reading import find_cases, load_case, measure_case, survey_scans

DATA = np.random.default_rng(0).integers(0, 32768, (5, 6, 7)).astype(np.int16)
ITK = ["nrrd", "nhdr", "mha", "mhd"]


def save(path, data=DATA, affine=None):
    """Through each format's own library. ITK converts from NIfTI, so it decides the geometry."""
    image = nib.Nifti1Image(data, np.eye(4) if affine is None else affine)
    if path.suffix[1:] in ITK:
        nib.save(image, hidden := path.with_name(".source.nii"))
        sitk.WriteImage(sitk.ReadImage(hidden), path, useCompression=path.suffix == ".nrrd")
    else:
        nib.save(image, path)


@pytest.mark.parametrize("suffix", ["nii.gz", "hdr", "mgz", "mgh", *ITK])
@settings(max_examples=10)
@given(
    axes=st.sampled_from(list(permutations(range(3)))),
    signs=st.tuples(*[st.sampled_from([1, -1])] * 3),
    tilt=st.integers(0, 30),
)
def test_every_format_and_orientation_round_trips(tmp_path_factory, suffix, axes, signs, tilt):
    turn = Rotation.from_euler("xz", [tilt, tilt], degrees=True).as_matrix()
    affine = nib.affines.from_matvec(turn[:, axes] * signs * [0.5, 1, 6.5], [9, -4, 7])
    folder = tmp_path_factory.mktemp("case")
    save(folder / f"a_t2.{suffix}", affine=affine)
    (files,), problems = find_cases(folder)
    scan = load_case(files).scans["t2"]
    assert (problems, measure_case(files).shape) == ([], DATA.shape)
    assert np.array_equal(scan.data, DATA)
    np.testing.assert_allclose(scan.affine, affine, atol=1e-4)


def test_analyze_agrees_with_nibabel(tmp_path):
    image = nib.Spm2AnalyzeImage(DATA / 7, np.diag([-1, 2, 3, 1]), dtype=np.int16)
    image.to_filename(tmp_path / "a.img")
    (tmp_path / "a.mat").unlink()
    scan, expected = (
        load_case(find_cases(tmp_path)[0][0]).scans["scan"],
        nib.load(tmp_path / "a.img"),
    )
    np.testing.assert_allclose(scan.data, expected.get_fdata(), rtol=1e-6)
    np.testing.assert_allclose(scan.affine, expected.affine)


@pytest.mark.parametrize("as_vectors", [False, True])
def test_a_fourth_axis_in_nrrd_becomes_contrasts(tmp_path, as_vectors):
    steps = [sitk.GetImageFromArray((DATA // 2 + step).T) for step in range(2)]
    sitk.WriteImage((sitk.Compose if as_vectors else sitk.JoinSeries)(steps), tmp_path / "a.nrrd")
    scans = load_case(find_cases(tmp_path)[0][0]).scans
    assert np.array_equal([scans["scan"].data, scans["scan-2"].data], [DATA // 2, DATA // 2 + 1])


@pytest.mark.parametrize("suffix", ["nii.gz", "mgz", "nrrd", "mha"])
def test_cut_and_oversized_files_are_named(tmp_path, monkeypatch, suffix):
    save(path := tmp_path / f"a.{suffix}")
    (files,), _ = find_cases(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("LABELPOND_MAX_VOXELS", "100")
        with pytest.raises(InputError, match="5 by 6 by 7"):
            load_case(files)
    path.write_bytes(path.read_bytes()[:-150])
    with pytest.raises(InputError, match=rf"a\.{suffix}: .*cut short"):
        load_case(files)


@pytest.mark.parametrize("suffix", ["nhdr", "mhd"])
@pytest.mark.parametrize("way", ["path", "link"])
def test_a_header_cannot_reach_outside_the_folder(tmp_path, suffix, way):
    (root := tmp_path / "root").mkdir()
    save(header := root / f"a.{suffix}")
    (root / "a.raw").rename(tmp_path / "a.raw")
    if way == "path":
        header.write_text(header.read_text().replace("a.raw", "../a.raw"))
    else:
        (root / "a.raw").symlink_to(tmp_path / "a.raw")
    found = survey_scans(root, confined=True)
    assert found.cases == []
    assert header.name in [problem.path for problem in found.problems]


@pytest.mark.parametrize("codes", [(1, 2), (1, 4), (0, 0), None], ids=str)
def test_a_mask_that_itk_wrote_lies_on_its_scan(tmp_path, codes):
    if codes:
        image = nib.Nifti1Image(DATA, None)
        image.header.set_qform(np.diag([1, 1, 2, 1]), codes[0])
        image.header.set_sform(nib.affines.from_matvec(np.diag([1, 1, 2]), [2, 1, 0]), codes[1])
    else:
        image = nib.AnalyzeImage(DATA, np.diag([-1, 1, 2, 1]))
    image.to_filename(path := tmp_path / ("flair.nii" if codes else "flair.hdr"))
    sitk.WriteImage(sitk.ReadImage(path) > 20_000, tmp_path / "seg.nii.gz")
    case = load_case(find_cases(tmp_path)[0][0])
    assert np.array_equal(case.mask.data, DATA > 20_000)
    assert np.array_equal(case.mask.affine, case.scans["flair"].affine)
    assert "ITK" in case.notes[0]


def test_a_mask_that_is_really_elsewhere_stays_there(tmp_path):
    save(tmp_path / "flair.nii", affine=nib.affines.from_matvec(np.eye(3), [1, 0, 0]))
    save(tmp_path / "seg.nii", (DATA > 20_000).astype(np.uint8))
    assert np.array_equal(load_case(find_cases(tmp_path)[0][0]).mask.affine, np.eye(4))


@pytest.mark.parametrize(("unit", "mm"), [("um", 0.001), ("microns", 0.001), ("cm", 10), ("mm", 1)])
def test_nrrd_units(tmp_path, unit, mm):
    save(path := tmp_path / "a.nrrd", affine=nib.affines.from_matvec(np.eye(3) * 2, [4, 0, 0]))
    units = f'\nspace units: "{unit}" "{unit}" "{unit}"\n\n'.encode()
    path.write_bytes(path.read_bytes().replace(b"\n\n", units, 1))
    scan = load_case(find_cases(tmp_path)[0][0]).scans["scan"]
    assert scan.affine[0] == pytest.approx([2 * mm, 0, 0, 4 * mm])


def test_a_mask_as_large_as_a_brain_is_no_reference(tmp_path):
    affine = np.diag([20, 20, 20, 1])  # 8 ml a voxel
    for case, least in (("a", 10_000), ("b", 30_000)):
        save(tmp_path / f"{case}_flair.nii", affine=affine)
        save(tmp_path / f"{case}_mask.nii", (least < DATA).astype(np.uint8), affine)
    roles = [list(case.sources) for case in find_cases(tmp_path)[0]]
    assert roles == [["flair", "brain"], ["flair", "mask"]]


def test_real_examples(real_data):
    cases, _ = find_cases(real_data / "formats/scans")
    assert {case.name: list(case.sources) for case in cases} == {
        "as-scanned": ["flair", "t2"],
        "dicom-ge_001": ["t1"],
        "dicom-siemens_001": ["flair"],
        "nifti-4d": ["scan", "scan-2", "scan-3", "scan-4"],
        "nrrd": ["scan", "mask"],
    }
    assert load_case(cases[-1]).mask.spacing_mm == pytest.approx([0.78125, 0.78125, 6.5])
