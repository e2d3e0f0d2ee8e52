import numpy as np

from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.methods.trained.untrained import untrained_maps
from labelpond.segmentation.methods.trained.view import view_of
from labelpond.segmentation.phantoms import DrawnLesion, phantom
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.volume import Volume


def test_the_maps_mark_the_tumour_on_the_working_grid():
    case = phantom("one", np.random.default_rng(1), [DrawnLesion((28, 10, 10), 20)])
    view = view_of(prepare(case.scans))
    probability, distance, *_ = untrained_maps(view, 0)
    truth, found = average_onto(case.mask, view.grid) > 0.5, probability > 0.5
    assert 2 * np.sum(found & truth) / (found.sum() + truth.sum()) > 0.85
    assert np.array_equal(distance < 0, found)


def test_a_t1ce_on_its_own_grid_gives_maps_in_the_right_place():
    case = phantom("one", np.random.default_rng(1), [DrawnLesion((28, 10, 10), 20)])
    bright = case.scans["flair"]
    thick = Volume(bright.data[:, :, ::3], bright.affine @ np.diag([1, 1, 3, 1]))
    view = view_of(prepare({"t1": case.scans["t1"], "t1ce": thick}))
    truth, found = average_onto(case.mask, view.grid) > 0.5, untrained_maps(view, 0)[0] > 0.5
    assert 2 * np.sum(found & truth) / (found.sum() + truth.sum()) > 0.8


def test_a_healthy_brain_has_finite_maps_and_no_lesion_nearby():
    view = view_of(prepare(phantom("healthy", np.random.default_rng(6), []).scans))
    probability, distance, *others = untrained_maps(view, 0)
    assert not probability.any()
    assert distance.min() > 20
    assert np.isfinite(others).all()
