import numpy as np
import pytest

from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.levels import Levels

RNG = np.random.default_rng(0)
VALUES = np.r_[RNG.normal(0, 0.2, 30_000), RNG.normal(4, 0.8, 10_000)]


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_levels_do_not_depend_on_the_division_into_classes(classes):
    levels = Levels.of(SflaEm(start="kmeans").fit_mixture(VALUES, classes, 0), (1, 1.5))
    assert (levels.low, levels.threshold, levels.high) == pytest.approx((0, 2, 4), abs=0.03)


def test_a_group_without_voxels_lies_at_the_end_of_the_doubtful_range():
    assert Levels.of(SflaEm().fit_mixture(VALUES, 2, 0), (10, 12)).high == pytest.approx(12)
