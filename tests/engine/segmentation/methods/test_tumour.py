import re

import nibabel
import numpy as np
import pytest
from nibabel.affines import apply_affine
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.methods.tumour.method import NOTHING_FOUND, Tumour, outline_lesion
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import PreparedCase, find_preparation
from labelpond.segmentation.reading import find_cases, load_case
from labelpond.segmentation.volume import Volume
from labelpond.settings import override


def segment(scans, **settings):
    method = override(Tumour(), settings)
    return method.segment(find_preparation(scans, spaced=method.spaced).apply(scans), 0, unreported)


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


@pytest.fixture(scope="module")
def two():
    lesions = [DrawnLesion((32, 30, 5), 20), DrawnLesion((-30, -40, 0), 14)]
    return phantom("two", np.random.default_rng(1), lesions)


def test_a_lesion_is_found(case, found):
    assert dice(found, case.mask.data) > 0.85


def test_a_second_lesion_is_kept(two):
    labels = segment(two.scans).labels
    assert ndimage.label(labels)[1] == 2
    assert dice(labels, two.mask.data) > 0.8


def test_a_small_lesion_is_found_beside_a_large_one():
    lesions = [DrawnLesion((32, 30, 5), 22), DrawnLesion((-34, -30, 20), 6)]
    case = phantom("two", np.random.default_rng(1), lesions)
    left = np.s_[: len(case.mask.data) // 2]
    assert dice(segment(case.scans).labels[left], case.mask.data[left]) > 0.7


def test_a_small_lesion_on_the_midline_is_not_its_own_pair():
    case = phantom("one", np.random.default_rng(1), [DrawnLesion((32, 30, 5), 22)])
    flair = case.scans["flair"]
    voxels = np.moveaxis(np.indices(flair.data.shape), 0, -1)
    ball = np.linalg.norm(apply_affine(flair.affine, voxels) - (0, -45, 25), axis=-1) <= 6
    data = np.where(ball, np.median(flair.data[case.mask.data > 0]), flair.data)
    assert segment({"flair": Volume(data, flair.affine)}).labels[ball].mean() > 0.7


def test_a_lone_small_lesion_is_taken_for_a_plaque_unless_it_enhances():
    scans = phantom("small", np.random.default_rng(1), [DrawnLesion((-34, -30, 20), 8.5)]).scans
    assert segment(scans).labels.any()
    flair = {"flair": scans["flair"]}
    result = segment(flair)
    assert not result.labels.any()
    assert result.confidence == 0
    assert re.search(r"not clear.* 20 mm, the largest of 2\.\d ml at -34,-30,20", result.notes[0])
    assert segment(flair, plaque_mm=0).labels.any()


def test_a_tumour_that_is_alike_on_both_sides_is_found(case):
    def doubled(volume):
        half = max(np.split(np.arange(84), 2), key=lambda side: case.mask.data[side].sum())
        outward = half if half[0] else half[::-1]
        return Volume(volume.data[np.r_[outward[::-1], outward]], volume.affine)

    labels = segment({name: doubled(scan) for name, scan in case.scans.items()}).labels
    assert dice(labels, doubled(case.mask).data) > 0.85


def test_t2_alone_leaves_out_the_fluid(case):
    assert dice(segment({"t2": case.scans["t2"]}).labels, case.mask.data) > 0.75
    healthy = phantom("healthy", np.random.default_rng(2), []).scans
    assert not segment({"t2": healthy["t2"]}).labels.any()


@pytest.mark.parametrize("contrast", ["flair", "t2"])
def test_a_tilted_head_gives_the_same_mask(case, contrast):
    def tilted(data):
        return Volume(ndimage.rotate(np.pad(data, 8), 15, reshape=False, order=0), case.mask.affine)

    scan = case.scans[contrast]
    upright = tilted(segment({contrast: scan}).labels).data
    assert dice(segment({contrast: tilted(scan.data)}).labels, upright) > 0.9


def test_a_fainter_region_that_is_left_out_is_reported():
    case = phantom("one", np.random.default_rng(1), [DrawnLesion((32, 30, 5), 24)])
    flair = case.scans["flair"]
    faint = np.zeros(flair.data.shape)
    faint[22:32, 28:38, 42:50] = 120
    result = segment({"flair": Volume(flair.data + faint, flair.affine)})
    assert not result.labels[faint > 0].any()
    assert "could be a lesion" in result.notes[0]
    assert result.flags == (Flag.UNSTEADY_OUTLINE,)
    assert not segment({"flair": flair}).flags


def test_scans_that_cannot_show_a_tumour_are_refused(case):
    with pytest.raises(InputError, match=r"not show on t1 or t1ce\. Add a FLAIR or a T2"):
        segment({name: case.scans[name] for name in ("t1", "t1ce")})


def test_a_healthy_brain_gets_an_empty_mask():
    result = segment(phantom("healthy", np.random.default_rng(2), []).scans)
    assert not result.labels.any()
    assert result.notes == (NOTHING_FOUND,)


def test_intensity_scale_and_background_value_do_not_matter(case, found):
    scans = {
        contrast: Volume(np.where(scan.data, scan.data * 0.01, 1.2345), scan.affine)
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


@pytest.mark.parametrize("contrast", ["flair", "t2"])
def test_a_blank_scan_is_refused(case, contrast):
    blank = Volume(np.zeros_like(case.mask.data), case.mask.affine)
    with pytest.raises(InputError, match="blank"):
        segment({**case.scans, contrast: blank})


def test_standardised_scans_work(case):
    flair = case.scans["flair"]
    scores = np.where(flair.data, (flair.data - 380) / 100, 0)
    assert dice(segment({"flair": Volume(scores, flair.affine)}).labels, case.mask.data) > 0.85


def test_the_mask_is_where_the_probability_passes_a_half(case):
    result = segment(case.scans)
    assert np.array_equal(result.probability > 0.5, result.labels)
    assert 0 == result.probability.min() < result.probability.max() <= 1
    assert np.count_nonzero(np.abs(result.probability - 0.5) < 0.3) > 100


def test_a_bias_field_is_corrected(case):
    flair = case.scans["flair"]
    shaded = flair.data * np.exp(np.linspace(-0.4, 0.4, len(flair.data)))[:, None, None]
    scans = {"flair": Volume(shaded, flair.affine)}
    assert dice(segment(scans).labels, case.mask.data) > 0.9
    assert dice(segment(scans, bias_degree=0).labels, case.mask.data) < 0.5


def test_a_plain_stack_takes_the_users_spacing(case, found):
    scans = {name: Volume(scan.data, np.eye(4), False) for name, scan in case.scans.items()}
    assert dice(segment(scans, pixel_mm=2, slice_mm=2).labels, found) > 0.99
    assert "taken as 2.4 by 2.4 by 2.2 mm" in segment(scans).notes[-1]


@pytest.mark.parametrize(
    "setting", ["start=random", "start=kmeans", "model=gaussian", "model=otsu"]
)
def test_comparison_runs_are_a_setting_away(case, found, setting):
    assert dice(segment(case.scans, **dict([setting.split("=")])).labels, found) > 0.9


@pytest.mark.parametrize(
    "hint",
    [
        {"click_mm": (-30, -40, 0)},
        {"box_mm": [(-8, -62, -22), (-52, -18, 22)]},
        {"box_mm": [(-8, -62, 0), (-52, -18, 0)]},  # drawn on one slice
    ],
)
def test_a_click_or_box_picks_one_lesion(two, hint):
    left = two.mask.data.copy()
    left[len(left) // 2 :] = 0
    assert dice(outline_lesion(two.scans, **hint).labels, left) > 0.8


def test_a_box_limits_the_lesion(two):
    labels = segment(two.scans, box_mm="0,0,-30,60,60,5").labels
    assert labels.any()
    assert not labels[:, :, 40:].any()


def test_a_click_finds_a_lesion_too_faint_to_be_found_unaided():
    scans = phantom("healthy", np.random.default_rng(2), []).scans
    faint = np.zeros(scans["flair"].data.shape)
    faint[56:64, 46:54, 40:48] = 45
    flair = {"flair": Volume(scans["flair"].data + faint, scans["flair"].affine)}
    assert not segment(flair).labels.any()
    assert outline_lesion(flair, click_mm=(36, 0, 16)).labels[faint > 0].mean() > 0.4


def test_a_click_outside_the_brain_is_refused(two):
    with pytest.raises(InputError, match="outside the brain"):
        outline_lesion(two.scans, click_mm=(500, 0, 0))


@pytest.fixture(scope="module")
def patient(real_data):
    return load_case(find_cases(real_data / "brats")[0][3])


def test_a_real_tumour_is_found_alike_when_flipped_and_rescaled(patient):
    labels = segment(patient.scans).labels
    assert dice(labels, patient.mask.data) > 0.8
    flipped = {
        name: changed(Volume(7 * scan.data, scan.affine), lambda image: image.slicer[::-1, ::-1])
        for name, scan in patient.scans.items()
    }
    assert dice(segment(flipped).labels[::-1, ::-1], labels) > 0.98


def test_the_seed_does_not_matter_for_a_large_low_grade_glioma(real_data):
    case = load_case(find_cases(real_data / "brats")[0][-2])
    flair = PreparedCase({"flair": case.scans["flair"]})
    volumes = [Tumour().segment(flair, seed, unreported).labels.sum() for seed in range(3)]
    assert max(volumes) < 1.02 * min(volumes)


def test_a_real_healthy_half_mirrored_gets_an_empty_mask(patient):
    side = min([slice(119, None, -1), slice(120, None)], key=lambda s: patient.mask.data[s].sum())
    assert not patient.mask.data[side].any()
    flair, scans = patient.scans["flair"], {}
    for name, scan in patient.scans.items():
        half = resample(scan, flair).data[side]
        scans[name] = Volume(np.concatenate([half[::-1], half]), flair.affine)
    assert not segment(scans).labels.any()
