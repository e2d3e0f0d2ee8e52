import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.distances.minkowski import Minkowski
from labelpond.errors import InputError

GRID = DESCRIPTORS["grid5-rgb"]


@pytest.fixture(params=[(np.uint8, 256), (np.float16, 1), (np.float32, 1e5)])
def vectors(request):
    dtype, top = request.param
    return np.random.default_rng(0).uniform(0, top, (2, 21, 125)).astype(dtype)


@pytest.mark.parametrize("order", [1, 1.5, 2, 3, 10])
def test_minkowski_agrees_with_scipy(vectors, order):
    expected = cdist(*vectors.astype(float), "minkowski", p=order)
    assert np.allclose(Minkowski(order=order).between(*vectors), expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["cosine", "correlation"])
def test_angles_agree_with_scipy(vectors, name):
    expected = cdist(*vectors.astype(float), name)
    assert np.allclose(DISTANCES[name].between(*vectors), expected, rtol=1e-6)


def test_chi_squared_agrees_with_scikit_learn(vectors):
    shares = vectors / vectors.sum(axis=2, keepdims=True, dtype=float)
    expected = -additive_chi2_kernel(*shares) / 2
    assert np.allclose(DISTANCES["chi-squared"].between(*vectors), expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tanimoto", [[0, 1, 1], [1, 0, 1 / 2]]),
        ("chi-squared", [[0, 1 / 2, 1 / 2], [1 / 2, 0, 1 / 3]]),
        ("cosine", [[0, 1, 1], [1, 0, 1 - 0.5**0.5]]),
        ("correlation", [[0, 1, 0], [1, 0, 1]]),
    ],
)
def test_zero_and_constant_vectors_by_hand(name, expected):
    rows = np.array([[0, 0], [3, 0], [2, 2]], np.uint8)
    assert np.allclose(DISTANCES[name].between(rows[:2], rows), expected, atol=1e-6)


def kullback_leibler(a, b):
    spread_a, spread_b = (np.cov(cells.T, bias=True) + 1e-4 * np.eye(5) for cells in (a, b))
    gap, inverse = b.mean(axis=0) - a.mean(axis=0), np.linalg.inv(spread_b)
    volumes = np.log(np.linalg.det(spread_b) / np.linalg.det(spread_a))
    return (volumes + np.trace(inverse @ spread_a) + gap @ inverse @ gap - 5) / 2


def test_jensen_shannon_follows_the_papers_equations(vectors):
    first, second = vectors.astype(float).reshape(2, -1, 25, 5)
    expected = [[kullback_leibler(a, b) + kullback_leibler(b, a) for b in second] for a in first]
    assert np.allclose(2 * DISTANCES["jensen-shannon"].on(GRID).between(*vectors), expected)


def test_jensen_shannon_refuses_a_descriptor_without_cells():
    with pytest.raises(InputError, match="cedd has none"):
        DISTANCES["jensen-shannon"].on(DESCRIPTORS["cedd"])


@pytest.mark.parametrize("name", list(DISTANCES))
def test_every_distance_is_symmetric_and_zero_only_from_a_vector_to_itself(vectors, name):
    rows = vectors[0]
    rows[0], rows[1] = 0, rows[1] > rows[1].mean()
    distances = DISTANCES[name].on(GRID).between(rows, rows)
    assert distances.dtype == np.float32
    assert np.allclose(distances, distances.T)
    assert np.array_equal(distances.argmin(axis=1), np.arange(len(rows)))
    assert 0 <= distances.min() <= distances.diagonal().max() <= 1e-6 * distances.max()
    assert DISTANCES[name].on(GRID).between(rows[:0], rows).shape == (0, len(rows))
