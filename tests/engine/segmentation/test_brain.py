import numpy as np
import pytest
from scipy import ndimage

from labelpond.segmentation.brain import find_brain, has_skull
from labelpond.segmentation.phantoms import phantom
from labelpond.segmentation.volume import Volume


@pytest.fixture(scope="module")
def flair():
    scan = phantom("one", np.random.default_rng(0)).scans["flair"]
    return Volume(np.pad(scan.data, 10), scan.affine)


@pytest.mark.parametrize("background", [0, -1024, 5000])
def test_a_stripped_brain_is_found_on_any_background(flair, background):
    scan = Volume(np.where(flair.data, flair.data, background), flair.affine)
    assert np.array_equal(find_brain(scan), flair.data > 0)


@pytest.mark.parametrize("blank_beyond_mm", [12, 24, np.inf])
def test_the_scalp_is_left_out_whether_air_is_noisy_or_blank(flair, blank_beyond_mm):
    outside_mm = 2 * ndimage.distance_transform_edt(flair.data == 0)
    head = flair.data + 900 * ((outside_mm > 6) & (outside_mm < 12))
    head = head + np.random.default_rng(0).rayleigh(10, head.shape)
    scan = Volume(head * (outside_mm < blank_beyond_mm), flair.affine)
    brain = find_brain(scan)
    assert has_skull(scan)
    assert not brain[outside_mm > 6].any()
    assert brain[flair.data > 300].mean() > 0.95
