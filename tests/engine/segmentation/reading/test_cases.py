import nibabel as nib
import numpy as np
import pytest

from labelpond.errors import InputError
from labelpond.segmentation.reading import CaseFiles, find_cases, load_case, store_case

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


def test_real_cases_agree_with_nibabel(real_data):
    for name, count in (("brats", 25), ("ibsr", 3)):
        cases, problems = find_cases(real_data / name)
        assert (len(cases), problems) == (count, [])
        for contrast, scan in load_case(cases[0]).scans.items():
            expected = nib.load(cases[0].scans[contrast])
            assert np.array_equal(scan.data, expected.get_fdata().squeeze())
            assert np.array_equal(scan.affine, expected.affine)
