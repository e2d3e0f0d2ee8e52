import numpy as np

from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.methods.trained.untrained import untrained_maps
from labelpond.segmentation.methods.trained.view import view_of
from labelpond.segmentation.phantoms import Lesion, phantom


def test_the_maps_mark_the_tumour_on_the_working_grid():
    case = phantom("one", np.random.default_rng(1), [Lesion((28, 10, 10), 20)])
    view = view_of(case.scans)
    probability, distance, *_ = untrained_maps(view, 0)
    truth, found = average_onto(case.mask, view.grid) > 0.5, probability > 0.5
    assert 2 * np.sum(found & truth) / (found.sum() + truth.sum()) > 0.85
    assert np.array_equal(distance < 0, found)


def test_a_healthy_brain_has_finite_maps_and_no_lesion_nearby():
    view = view_of(phantom("healthy", np.random.default_rng(6), []).scans)
    probability, distance, *others = untrained_maps(view, 0)
    assert not probability.any()
    assert distance.min() > 20
    assert np.isfinite(others).all()
