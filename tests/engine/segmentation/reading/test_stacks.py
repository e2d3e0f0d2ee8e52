from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.segmentation.reading import (
    find_cases,
    load_case,
    measure_case,
    store_case,
    survey_scans,
)

SLICES = np.random.default_rng(0).integers(0, 65536, (12, 6, 8), np.uint16)
MASKS = (SLICES > 40_000).astype(np.uint8)


def save(root, pattern, slices, numbers=range(1, 13)):
    for number in numbers:
        path = root / pattern.format(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(slices[number - 1]).save(path)


def only_case(root):
    (files,), problems = find_cases(root)
    assert problems == []
    return load_case(files)


@pytest.mark.parametrize(
    ("scan", "mask"),
    [
        ("p_1990/p_1990_{}.png", "p_1990/p_1990_{}_mask.png"),
        ("case/case_{}.png", "case/case_{}_mask.png"),
        ("p/flair/{}.tif", "p/masks/{}.png"),
        ("images/p7_slice_{:03}.png", "masks/p7_slice_{:03}.png"),
        ("p/image_{}.png", "p/mask_{}.png"),
    ],
)
def test_slices_are_stacked_by_number_with_all_their_bits(tmp_path, scan, mask):
    save(tmp_path, scan, SLICES)
    save(tmp_path, mask, MASKS * 255)
    case = only_case(tmp_path)
    assert np.array_equal([scan.data for scan in case.scans.values()], [SLICES.T])
    assert np.array_equal(case.mask.data, MASKS.T)


def test_spacing_stays_unknown_until_the_user_sets_it(tmp_path):
    save(tmp_path, "p/{}.png", SLICES)
    save(tmp_path, "p/{}_mask.png", MASKS)
    (files,), _ = find_cases(tmp_path)
    for spacing in (None, (0.5, 0.5, 4)):
        spaced = replace(files, spacing=spacing)
        stored = store_case(spaced, tmp_path / "kept")
        assert stored.spacing == measure_case(spaced).spacing == spacing
        assert load_case(stored.files).mask.has_spacing == bool(spacing)


def test_missing_masks_are_empty_and_missing_slices_reported(tmp_path):
    save(tmp_path, "p/{}.png", SLICES, [1, 2, 3, 5])
    save(tmp_path, "p/{}_mask.png", MASKS, [3])
    case = only_case(tmp_path)
    assert np.array_equal(case.mask.data.T, MASKS[2] * np.reshape([0, 0, 1, 0], (4, 1, 1)))
    assert "skip after 3" in case.notes[0]
    save(tmp_path, "p/{}_mask.png", MASKS, [4])
    assert "a slice 4" in survey_scans(tmp_path).problems[0].reason


@pytest.mark.parametrize(
    ("suffix", "dtype", "middle"),
    [("tif", np.uint8, "flair"), ("tif", np.uint16, "flair"), ("png", np.uint16, "scan-2")],
)
def test_channels_are_contrasts(tmp_path, suffix, dtype, middle):
    colours = np.stack([SLICES // 3, SLICES, SLICES // 2], axis=-1).astype(dtype)
    for number, pixels in enumerate(colours):
        sitk.WriteImage(sitk.GetImageFromArray(pixels, True), tmp_path / f"a_{number}.{suffix}")
    scans = only_case(tmp_path).scans
    assert len(scans) == 3
    assert np.array_equal(scans[middle].data, SLICES.astype(dtype).T)


def test_grey_saved_as_colour_is_one_contrast_and_coloured_masks_are_labels(tmp_path):
    save(tmp_path, "{}.png", np.stack([SLICES.astype(np.uint8)] * 3, axis=-1))
    save(tmp_path, "{}_seg.png", np.stack([0 * MASKS, 255 * MASKS, 0 * MASKS], axis=-1))
    case = only_case(tmp_path)
    assert list(case.scans) == ["scan"]
    assert np.array_equal(case.mask.data, 2 * MASKS.T)


def test_a_tiff_with_pages_is_a_volume(tmp_path):
    first, *rest = map(Image.fromarray, SLICES)
    for name in ("a1.tif", "a2.tif"):
        first.save(tmp_path / name, save_all=True, append_images=rest)
    cases, _ = find_cases(tmp_path)
    assert np.array_equal([load_case(case).scans["scan"].data for case in cases], [SLICES.T] * 2)


@pytest.mark.parametrize("name", ["{}.png", "case{}.png"])
def test_pooled_pictures_are_separate_cases_unless_the_user_says(tmp_path, name):
    save(tmp_path, f"images/{name}", SLICES)
    save(tmp_path, f"masks/{name}", MASKS)
    assert [bool(case.mask) for case in find_cases(tmp_path)[0]] == [True] * 12
    assert len(survey_scans(tmp_path, stack_slices=True).cases) == 1


def test_a_mask_of_another_size_holds_the_case_back(tmp_path):
    save(tmp_path, "{}.png", SLICES)
    save(tmp_path, "{}_mask.png", MASKS[:, :4])
    with pytest.raises(InputError, match="8 by 4 by 12 pixels"):
        only_case(tmp_path)


@pytest.mark.parametrize(("slice_step", "cases"), [(1, 1), (10, 4)])
def test_pictures_are_stacked_only_if_neighbours_are_alike(tmp_path, slice_step, cases):
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(40, 64, 64)), 2)
    slices = (128 + 800 * texture[::slice_step]).clip(0, 255).astype(np.uint8)
    save(tmp_path, "glioma/glioma ({}).jpg", slices, range(1, 5))
    assert len(find_cases(tmp_path)[0]) == cases
    assert len(survey_scans(tmp_path, stack_slices=True).cases) == 1


def test_real_slices(real_data):
    cases, problems = find_cases(real_data / "lgg")
    case, folder = load_case(cases[0]), real_data / "lgg" / cases[0].name
    assert (len(cases), problems, case.mask.has_spacing) == (11, [], False)
    for volume, ending in ((case.scans["scan"].data, ""), (case.mask.data * 255, "_mask")):
        assert np.array_equal(
            volume[..., 9].T, Image.open(folder / f"{folder.name}_10{ending}.png")
        )
