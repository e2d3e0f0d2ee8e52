import nibabel
import numpy as np
import pytest
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.methods.tumour.method import NOT_STRIPPED, NOTHING_FOUND, Tumour
from labelpond.segmentation.phantoms import Lesion, phantom
from labelpond.segmentation.pipeline import run_case
from labelpond.segmentation.reading import find_cases
from labelpond.segmentation.summary import summarise
from labelpond.segmentation.volume import Volume


def segment(scans):
    return Tumour().segment(scans, 0, unreported)


def dice(a, b):
    return 2 * np.count_nonzero((a > 0) & (b > 0)) / (np.count_nonzero(a) + np.count_nonzero(b))


def changed(volume, change):
    """`change` takes and returns a nibabel image, which keeps the affine true."""
    image = change(nibabel.Nifti1Image(volume.data, volume.affine))
    return Volume(np.asarray(image.dataobj), image.affine)


@pytest.fixture(scope="module")
def case():
    return phantom("one", np.random.default_rng(0))


@pytest.fixture(scope="module")
def found(case):
    return segment(case.scans).labels


def test_a_lesion_is_found(case, found):
    assert dice(found, case.mask.data) > 0.85


def test_a_second_lesion_is_kept():
    lesions = [Lesion((32, 30, 5), 20), Lesion((-30, -40, 0), 16)]
    case = phantom("two", np.random.default_rng(1), lesions)
    labels = segment(case.scans).labels
    assert ndimage.label(labels)[1] == 2
    assert dice(labels, case.mask.data) > 0.8


def test_a_healthy_brain_gets_an_empty_mask():
    result = segment(phantom("healthy", np.random.default_rng(2), []).scans)
    assert not result.labels.any()
    assert result.notes == (NOTHING_FOUND,)


def test_intensity_scale_and_background_value_do_not_matter(case, found):
    scans = {
        contrast: Volume(np.where(scan.data, scan.data * 0.01 - 4, 1.2345), scan.affine)
        for contrast, scan in case.scans.items()
    }
    assert dice(segment(scans).labels, found) > 0.99


def test_orientation_does_not_matter(case, found):
    def turn(image):
        return image.as_reoriented(np.array([[2, -1], [0, 1], [1, -1]]))

    labels = segment({**case.scans, "flair": changed(case.scans["flair"], turn)}).labels
    assert dice(labels, changed(Volume(found, case.mask.affine), turn).data) > 0.99


@pytest.mark.parametrize("kind", ["thick", "single"])
def test_thick_and_single_slices_work(case, kind):
    middle = int(ndimage.center_of_mass(case.mask.data)[2])
    slices = slice(None, None, 3) if kind == "thick" else slice(middle, middle + 1)
    flair = changed(case.scans["flair"], lambda image: image.slicer[:, :, slices])
    assert dice(segment({"flair": flair}).labels, case.mask.data[:, :, slices]) > 0.8


def test_a_t2_that_covers_half_the_brain_does_no_harm(case, found):
    t2 = changed(case.scans["t2"], lambda image: image.slicer[:, :, :36])
    assert dice(segment({**case.scans, "t2": t2}).labels, found) > 0.95


def test_scalp_and_noisy_air_are_left_out(case):
    flair = np.pad(case.scans["flair"].data, 6)
    outside_mm = 2 * ndimage.distance_transform_edt(flair == 0)
    scalp = 900 * ((outside_mm > 6) & (outside_mm < 12))
    head = flair + scalp + np.random.default_rng(0).rayleigh(10, flair.shape)
    result = segment({"flair": Volume(head, case.mask.affine)})
    assert dice(result.labels, np.pad(case.mask.data, 6)) > 0.85
    assert result.notes == (NOT_STRIPPED,)


@pytest.mark.parametrize("contrast", ["flair", "t2"])
def test_a_blank_scan_is_refused(case, contrast):
    blank = Volume(np.zeros_like(case.mask.data), case.mask.affine)
    with pytest.raises(InputError, match="blank"):
        segment({**case.scans, contrast: blank})


def test_real_tumours_are_found(real_data, tmp_path):
    cases, _ = find_cases(real_data / "brats")
    outcomes = [run_case(files, Tumour(), 0, tmp_path / "mask.nii.gz") for files in cases]
    assert summarise(outcomes)["whole tumour"]["dice"].mean > 0.8
