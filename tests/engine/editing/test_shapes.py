import numpy as np
import pytest

from labelpond.editing import shapes
from labelpond.editing.mask import EditedMask
from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import BRATS


@pytest.fixture
def labels():
    """A hollow cube of oedema with an enhancing corner, and a speck."""
    labels = np.zeros((12, 12, 12), np.uint8)
    labels[1:6, 1:6, 1:6], labels[3, 3, 3], labels[1, 1, 1], labels[9, 9, 9] = 2, 0, 4, 2
    return labels


def test_islands_are_removed_or_kept(labels):
    kept = labels.copy()
    shapes.keep_island(EditedMask(kept, BRATS), (2, 2, 2))
    assert np.argwhere(kept != labels).tolist() == [[9, 9, 9]]
    shapes.remove_island(EditedMask(labels, BRATS, frozenset([4])), (2, 2, 2))
    assert np.argwhere(labels).tolist() == [[1, 1, 1], [9, 9, 9]]
    with pytest.raises(InputError, match="Click on"):
        shapes.keep_island(EditedMask(labels, BRATS), (0, 0, 0))


@pytest.mark.parametrize("slices", [slice(None), slice(3, 4)])
def test_holes_are_filled_with_the_label_around_them(labels, slices):
    before = labels.copy()
    shapes.fill_holes(EditedMask(labels[:, :, slices], BRATS), 4)
    assert np.array_equal(labels, before)
    shapes.fill_holes(EditedMask(labels[:, :, slices], BRATS), 2)
    assert np.argwhere(labels != before).tolist() == [[3, 3, 3]]


def test_a_gap_between_two_discs_becomes_a_slanted_cone():
    x, y, z = np.indices((60, 40, 9))
    cone = np.hypot(x - 12 - 4 * z, y - 20) < 4 + z
    labels = cone * np.isin(z, [0, 8]).astype(np.uint8)
    shapes.fill_between_slices(EditedMask(labels, BRATS), 1, 2, np.ones(3))
    assert np.count_nonzero(labels != cone) < 0.12 * cone.sum()
