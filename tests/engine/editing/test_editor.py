import nibabel
import numpy as np
import pytest
from nibabel.affines import apply_affine

import labelpond
from benchmarks.clicking import dice, next_click


@pytest.fixture(scope="module")
def reference(phantoms):
    return nibabel.load(phantoms / "phantom_01" / "phantom_01_seg.nii.gz")


def voxels(image):
    return np.asarray(image.dataobj)


def test_one_click_on_an_empty_mask_outlines_the_lesion_and_is_undone(phantoms, reference):
    editor, true = labelpond.Editor(phantoms / "phantom_01"), voxels(reference) > 0
    assert not voxels(editor.mask).any()
    point, _ = next_click(np.zeros_like(true), true)
    editor.click(apply_affine(reference.affine, point))
    assert dice(voxels(editor.mask) == 1, true) > 0.85
    assert np.array_equal(editor.mask.affine, reference.affine)
    editor.undo()
    editor.undo()
    assert not voxels(editor.mask).any()


def test_a_given_mask_may_lie_on_any_grid_and_keeps_its_labels(phantoms, reference):
    editor, true = (
        labelpond.Editor(phantoms / "phantom_01", reference.slicer[::-1]),
        voxels(reference),
    )
    assert np.array_equal(voxels(editor.mask), true)
    point, _ = next_click(np.zeros_like(true, bool), true == 1)
    editor.click(apply_affine(reference.affine, point), include=False, label=(1, 4))
    assert voxels(editor.mask)[tuple(point)] == 2
    for arguments, cause in [([(0, 0)], "three numbers"), ([(0, 0, 0), True, 0], "whole number")]:
        with pytest.raises(labelpond.InputError, match=cause):
            editor.click(*arguments)
    with pytest.raises(labelpond.InputError, match="outside"):
        editor.click((1e30, 0, 0))
    with pytest.raises(labelpond.InputError, match="one case"):
        labelpond.Editor(phantoms)
