import numpy as np
import pytest

from labelpond.segmentation.bias import bias_field
from labelpond.segmentation.volume import Volume

X, Y, Z = np.ix_(*(np.linspace(-1, 1, size) for size in (40, 44, 36)))
INSIDE = X**2 + Y**2 + Z**2 < 1
FIELD = np.exp(0.15 * X - 0.2 * Y**2 + 0.1 * X * Z)


def error(tissue, **options):
    noisy = tissue * FIELD * np.random.default_rng(0).normal(1, 0.02, INSIDE.shape)
    field = bias_field(Volume(noisy, np.eye(4)), INSIDE, **options)
    return np.log(field / FIELD)[INSIDE].std()


def test_a_known_field_is_recovered_from_three_tissues():
    tissue = np.random.default_rng(1).choice([30, 70, 110], INSIDE.shape)
    assert error(tissue, classes=3) < 0.005


def test_a_lesion_is_not_taken_for_shading():
    lesion = (X - 0.4) ** 2 + Y**2 + Z**2 < 0.15
    assert error(100 + 60 * lesion) < 0.005


def test_a_curve_that_gains_too_little_gives_way_to_a_tilt():
    assert error(100, least_gain=0.9) > 0.03


@pytest.mark.parametrize(("offset", "degree"), [(-1, 2), (0, 0)])
def test_standardised_scans_and_degree_zero_are_left_alone(offset, degree):
    assert (bias_field(Volume(FIELD + offset, np.eye(4)), INSIDE, degree=degree) == 1).all()
