import numpy as np

from labelpond.progress import unreported
from labelpond.segmentation.methods.paper import Paper
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume


def segment(method, image):
    return method.segment(PreparedCase({"image": Volume(image, np.eye(4))}), 0, unreported).labels


def region_with_lesion():
    lesion = np.pad(np.ones((20, 20, 1), bool), [(20, 20), (20, 20), (0, 0)])
    return np.random.default_rng(0).normal(300 + 100 * lesion, 8), lesion


def test_a_cropped_region_is_split_into_lesion_and_tissue():
    image, lesion = region_with_lesion()
    assert np.array_equal(segment(Paper(), image), lesion)


def test_a_whole_scan_is_split_into_head_and_air_unless_air_is_left_out():
    image, lesion = (np.pad(part, [(30, 30), (30, 30), (0, 0)]) for part in region_with_lesion())
    assert np.array_equal(segment(Paper(), image), image > 0)
    assert np.array_equal(segment(Paper(brain_only=True), image), lesion)
