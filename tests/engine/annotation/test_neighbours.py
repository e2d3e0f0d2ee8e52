import numpy as np
import pytest
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from labelpond.annotation import neighbours
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.neighbours import nearest


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_QUERIES", 16)
    monkeypatch.setattr(neighbours, "TILE_REFERENCES", 600)


@pytest.mark.parametrize("count", [1, 9, 700])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("name", "metric"), [("l1", "cityblock"), ("l2", "euclidean")])
def test_tiles_give_a_stable_sort_of_the_full_matrix(name, metric, threads, count):
    queries, references = np.split(
        np.random.default_rng(0).integers(0, 4, (1238, 5), np.uint8), [35]
    )
    full, shares = cdist(queries, references, metric), []
    with threadpool_limits(threads):
        found = nearest(queries, references, DISTANCES[name], count, progress=shares.append)
    assert np.array_equal(found.rows, full.argsort(axis=1, kind="stable")[:, :count])
    assert np.allclose(found.distances, np.sort(full)[:, :count])
    assert shares[-1] == 1


@pytest.mark.parametrize("name", list(DISTANCES))
def test_a_query_finds_the_same_alone_as_in_a_batch(name):
    vectors = np.random.default_rng(0).random((700, 125)).astype(np.float16)
    distance = DISTANCES[name].on(DESCRIPTORS["grid5-rgb"])
    batch, alone = (
        nearest(each, vectors[20:], distance, 9) for each in (vectors[:20], vectors[[7]])
    )
    assert np.array_equal(batch.rows, distance.between(vectors[:20], vectors[20:]).argsort()[:, :9])
    assert np.array_equal(batch.distances[7], alone.distances[0])


def test_differences_too_fine_for_a_float32_product_are_still_ranked():
    vectors = (1000 + np.random.default_rng(0).normal(0, 0.1, (700, 30))).astype(np.float32)
    found = nearest(vectors[:20], vectors, DISTANCES["l2"], 5)
    assert np.array_equal(found.rows, cdist(vectors[:20], vectors).argsort()[:, :5])
    assert not found.distances[:, 0].any()


def test_excluded_references_are_not_found():
    line = np.arange(1300, dtype=np.float32)[:, None]
    excluded = np.array([[0, 3], [1, 2], [0, 1298]])
    found = nearest(line[:3], line, DISTANCES["l2"], 2, excluded=excluded)
    assert found.rows.tolist() == [[3, 4], [0, 2], [1298, 1299]]
