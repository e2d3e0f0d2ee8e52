import numpy as np
import pytest
from scipy import ndimage

from labelpond.errors import InputError
from labelpond.progress import unreported
from labelpond.segmentation.methods.tissue import NO_T1, Tissue
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.volume import Volume

X, Y, Z = np.ix_(*[np.linspace(-1.2, 1.2, 60)] * 3)
FOLDS = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(60, 60, 60)), 4, mode="wrap")
TRUTH = (1 + np.digitize(FOLDS, np.quantile(FOLDS, [0.12, 0.62]))) * (X**2 + Y**2 + Z**2 < 1)


def segment(field=1, noise=4, name="t1", **settings):
    clean = ndimage.gaussian_filter(np.array([70.0, 25, 70, 110])[TRUTH], 0.5)
    t1 = np.random.default_rng(0).normal(clean * field, noise) * (TRUTH > 0)
    return Tissue(**settings).segment(prepare({name: Volume(t1, np.eye(4))}), 0, unreported)


def wrong(found):
    return np.count_nonzero(found.labels != TRUTH) / np.count_nonzero(TRUTH)


def test_fluid_grey_and_white_are_labelled_1_2_and_3():
    assert wrong(segment()) < 0.01


def test_a_bias_field_is_corrected():
    field = np.exp(0.3 * X - 0.25 * Y**2)
    assert wrong(segment(field)) < 0.01
    assert wrong(segment(field, bias_degree=0)) > 0.05


def test_noise_does_not_move_the_border_between_grey_and_white():
    clean, noisy = (np.bincount(segment(noise=noise).labels.ravel())[2:] for noise in (1, 10))
    np.testing.assert_allclose(noisy, clean, rtol=0.01)


def test_smoothing_removes_noise():
    assert wrong(segment(noise=12, smoothing=4)) < wrong(segment(noise=12, smoothing=0)) / 2


def test_another_contrast_gets_a_note():
    assert segment(name="t2").notes == (NO_T1,)


def test_a_constant_image_is_refused():
    with pytest.raises(InputError, match="one intensity"):
        Tissue().segment(prepare({"t1": Volume(np.full((9, 9, 9), 5.0), np.eye(4))}), 0, unreported)
