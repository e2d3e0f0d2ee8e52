import numpy as np
import pytest
from scipy.spatial.distance import cdist

from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.distances.minkowski import Minkowski
from labelpond.annotation.neighbours import TILE_QUERIES, TILE_REFERENCES, nearest


@pytest.mark.parametrize("order", [1, 1.5, 2, 10])
@pytest.mark.parametrize(("dtype", "top"), [(np.uint8, 8), (np.uint8, 256), (np.float32, 1e5)])
def test_minkowski_agrees_with_scipy(order, dtype, top):
    first, second = np.random.default_rng(0).uniform(0, top, (2, 20, 300)).astype(dtype)
    expected = cdist(first, second, "minkowski", p=order)
    assert np.allclose(Minkowski(order=order).between(first, second), expected, rtol=1e-6)


@pytest.mark.parametrize(("name", "metric"), [("l1", "cityblock"), ("l2", "euclidean")])
def test_tiles_give_a_stable_sort_of_the_full_matrix(name, metric):
    random = np.random.default_rng(0)
    references = random.integers(0, 4, (2 * TILE_REFERENCES + 3, 5), np.uint8)
    queries = random.integers(0, 4, (TILE_QUERIES + 3, 5), np.uint8)
    full = cdist(queries, references, metric)
    found = nearest(queries, references, DISTANCES[name], 9)
    assert np.array_equal(found.rows, full.argsort(axis=1, kind="stable")[:, :9])
    assert np.allclose(found.distances, np.sort(full)[:, :9])


def test_excluded_references_are_not_found():
    line = np.arange(5, dtype=np.uint8)[:, None]
    found = nearest(line[:2], line, DISTANCES["l2"], 2, excluded=np.array([[0, 3], [1, 2]]))
    assert found.rows.tolist() == [[3, 4], [0, 2]]
