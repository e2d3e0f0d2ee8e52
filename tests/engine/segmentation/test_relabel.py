import numpy as np

from labelpond.segmentation.relabel import divided_like


def divided(mask, reference):
    arrays = (np.array(each, np.uint8).reshape(-1, 1, 1) for each in (mask, reference))
    return divided_like(*arrays, np.ones(3)).ravel().tolist()


def test_an_outline_takes_the_nearest_labels():
    assert divided([1, 1, 1, 1, 0, 0], [0, 2, 4, 1, 2, 0]) == [2, 2, 4, 1, 0, 0]


def test_a_mask_with_labels_of_its_own_keeps_them():
    assert divided([1, 2, 0], [4, 4, 4]) == [1, 2, 0]
