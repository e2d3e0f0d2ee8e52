import gzip
import json
from itertools import permutations, product

import nibabel as nib
import numpy as np
import pytest

from labelpond.errors import InputError
from labelpond.segmentation.grids import resample, same_grid
from labelpond.segmentation.reading import (
    CaseFiles,
    VolumeSource,
    check_names,
    find_cases,
    load_case,
    measure_case,
    store_case,
)

LABELS = np.zeros((6, 7, 8), np.uint8)
LABELS[1:3, 2:5, 3:6], LABELS[3, 2:5, 3:6] = 1, 2
SCAN = LABELS * np.float32(100) + 5
IDENTITY = np.eye(4)
FAR_AWAY = nib.affines.from_matvec(np.eye(3), [100, 0, 0])


@pytest.fixture
def files(tmp_path):
    def build(scan=SCAN, mask=LABELS, mask_affine=IDENTITY):
        nib.save(nib.Nifti1Image(scan, IDENTITY), tmp_path / "a_flair.nii")
        nib.save(nib.Nifti1Image(mask, mask_affine), tmp_path / "a_seg.nii.gz")
        return CaseFiles("a", {"flair": tmp_path / "a_flair.nii"}, tmp_path / "a_seg.nii.gz")

    return build


@pytest.mark.parametrize(
    ("stored", "labels", "note"),
    [
        (np.choose(LABELS, [0, 0.9882, 2.0235]), LABELS, "rounded"),
        (np.uint8(255) * (LABELS > 0), LABELS > 0, "0 and 255"),
        (np.choose(LABELS, [0.1, 0.4, 0.7]), LABELS == 2, "probability map"),
    ],
)
def test_masks_become_whole_labels_with_a_note(files, stored, labels, note):
    case = load_case(files(mask=stored))
    assert case.mask.data.dtype == np.uint8
    assert np.array_equal(case.mask.data, labels)
    assert note in case.notes[0]


def test_voxels_that_are_not_numbers_become_background(files):
    spoilt = SCAN.copy()
    spoilt[0, :3] = np.nan
    assert np.array_equal(load_case(files(spoilt)).scans["flair"].data, SCAN)


def test_a_mask_may_be_in_another_orientation_but_not_elsewhere(files):
    flipped = nib.affines.from_matvec(np.diag([-1, 1, 1]), [5, 0, 0])
    assert load_case(files(mask=LABELS[::-1], mask_affine=flipped)).notes == []
    with pytest.raises(InputError, match=r"a_seg\.nii\.gz: The mask does not overlap"):
        load_case(files(mask_affine=FAR_AWAY))


@pytest.mark.parametrize("steps", [1, 3])
def test_a_stored_case_loads_the_same_under_any_names(files, tmp_path, steps):
    source = files(np.stack([SCAN + step for step in range(steps)], axis=-1))
    stored = store_case(source, tmp_path / "kept")
    scans = {key: path.rename(tmp_path / key) for key, path in stored.files.scans.items()}
    case = load_case(CaseFiles("a", scans, stored.files.mask.rename(tmp_path / "m")))
    assert (stored.shape, stored.spacing) == (SCAN.shape, (1, 1, 1))
    assert (
        list(case.scans) == list(load_case(source).scans) == ["flair", "flair-2", "flair-3"][:steps]
    )
    for step, scan in enumerate(case.scans.values()):
        assert np.array_equal(scan.data, SCAN + step)
    assert np.array_equal(case.mask.data, LABELS)


def test_a_mask_in_any_of_the_48_orientations_gives_the_same_labels(files):
    for axes, flips in product(permutations(range(3)), product((1, -1), repeat=3)):
        turned = nib.Nifti1Image(LABELS, IDENTITY).as_reoriented(np.column_stack([axes, flips]))
        case = load_case(files(mask=np.asarray(turned.dataobj), mask_affine=turned.affine))
        assert np.array_equal(resample(case.mask, case.scans["flair"], labels=True).data, LABELS)


@pytest.mark.parametrize(("error", "is_same"), [(0.0005, True), (0.01, False)])
def test_affines_are_compared_at_the_corners(files, error, is_same):
    case = load_case(files(mask_affine=np.diag([1 + error] * 3 + [1])))
    assert np.array_equal(case.mask.affine, IDENTITY) == is_same


def test_a_contrast_on_another_grid_is_reported(files, tmp_path):
    files()
    nib.save(nib.Nifti1Image(SCAN[::2, ::2, ::2], np.diag([2, 2, 2, 1])), tmp_path / "a_t2.nii")
    case = load_case(find_cases(tmp_path)[0][0])
    assert not same_grid(case.scans["t2"], case.scans["flair"])
    assert case.notes == []  # as nearly every study leaves the scanner


def test_decathlon_channels_are_named_and_can_be_reassigned(tmp_path):
    (tmp_path / "imagesTr").mkdir()
    (tmp_path / "dataset.json").write_text('{"modality": {"0": "T1w", "1": "FLAIR", "2": "t1gd"}}')
    stacked = np.stack([SCAN, SCAN + 1, SCAN + 2], axis=-1)
    nib.save(nib.Nifti1Image(stacked, np.diag([1, 2, 3, 1])), tmp_path / "imagesTr/b_1.nii.gz")
    (found,), _ = find_cases(tmp_path)
    extent = measure_case(found)
    assert (extent.shape, extent.spacing) == (SCAN.shape, (1, 2, 3))
    lowest = {contrast: scan.data.min() for contrast, scan in load_case(found).scans.items()}
    assert lowest == {"flair": 6, "t1": 5, "t1ce": 7}
    saved = json.dumps(found.scans["t1ce"].to_json(tmp_path))
    assert str(tmp_path) not in saved
    source = VolumeSource.from_json(json.loads(saved), tmp_path)
    assert load_case(CaseFiles.from_roles("b", [("t2", source)])).scans["t2"].data.min() == 7


@pytest.mark.parametrize(
    ("roles", "spacing", "fault"),
    [
        (["t1", "t1"], None, "cannot both be the t1"),
        (["mask"], None, "has no scan"),
        (["../t1"], None, "not a contrast"),
        (["t1"], (1, 0, 1), "three positive"),
    ],
)
def test_a_wrong_correction_is_refused(files, roles, spacing, fault):
    source = files().sources["flair"]
    with pytest.raises(InputError, match=fault):
        CaseFiles.from_roles("a", [(role, source) for role in roles], spacing)


@pytest.mark.parametrize("names", [["a", "A"], ["a/b"], [".."], [""]])
def test_case_names_must_be_able_to_name_files(names):
    with pytest.raises(InputError):
        check_names(names)


def test_no_header_text_is_stored(tmp_path):
    image = nib.Nifti1Image(SCAN, IDENTITY)
    for field in ("descrip", "aux_file", "db_name", "intent_name", "data_type"):
        image.header[field] = b"Secret"
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"Secret"))
    with gzip.open(tmp_path / "Secret.nii.gz", "wb") as file:  # which records the name too
        file.write(image.to_bytes())
    source = tmp_path / "Secret.nii.gz"
    stored = store_case(CaseFiles("a", {"flair": source}, source), tmp_path / "kept")
    for path in (stored.files.scans["flair"], stored.files.mask):
        assert b"Secret" not in path.read_bytes() + gzip.decompress(path.read_bytes())
    assert stored.mask_values == [5, 105, 205]


def test_real_cases_agree_with_nibabel(real_data):
    for name, count in (("brats", 25), ("ibsr", 3)):
        cases, problems = find_cases(real_data / name)
        assert (len(cases), problems) == (count, [])
        for contrast, scan in load_case(cases[0]).scans.items():
            expected = nib.load(cases[0].scans[contrast])
            assert np.array_equal(scan.data, expected.get_fdata().squeeze())
            assert np.array_equal(scan.affine, expected.affine)
