from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import KMeans

from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.starts import kmeans_cuts, otsu_cuts


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_otsus_cuts_leave_the_least_variance_of_all(classes):
    values = np.arange(14).repeat(np.random.default_rng(classes).integers(1, 60, 14))

    def variance(cuts):
        pieces = np.split(values, np.searchsorted(values, cuts))
        return sum(piece.var() * len(piece) for piece in pieces)

    best = min(combinations(range(1, 14), classes - 1), key=variance)
    assert tuple(otsu_cuts(Histogram.of(values, 128), classes)) == best
    thresholds = SflaEm(model="otsu").fit_mixture(values, classes, 0).report("t1").thresholds
    assert thresholds == pytest.approx(np.array(best) - 0.5)


def test_kmeans_cuts_are_scikit_learns():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.choice([40, 100, 150], 5000), 12)
    centres = np.sort(KMeans(3, random_state=0).fit(values[:, None]).cluster_centers_.ravel())
    histogram = Histogram.of(values, 256)
    edges = histogram.start + histogram.width * kmeans_cuts(histogram, 3, rng)
    assert edges == pytest.approx((centres[1:] + centres[:-1]) / 2, abs=1)
