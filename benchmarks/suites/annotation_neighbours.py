"""Exact neighbour search against faiss and scikit-learn: 10,000 queries, 8,000 references.

One thread, CPU time, the best of five runs (fewer if long). Vectors are seeded random numbers with
the length and type of CEDD's and of DINOv2's, and the peers get them ready as float32. All three
must find the same distances. Jensen-Shannon and L2 are timed on the same random grids.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import faiss
import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.neighbours import nearest

QUERIES, REFERENCES = 10_000, 8_000
ROUNDS, ENOUGH_SECONDS = 5, 7
FAISS_METRICS = {"l1": faiss.METRIC_L1, "l2": faiss.METRIC_L2, "cosine": faiss.METRIC_INNER_PRODUCT}


def run() -> Iterator[Check]:
    random, rows = np.random.default_rng(0), QUERIES + REFERENCES
    whole = random.integers(0, 8, (rows, 144), np.uint8)
    real = random.standard_normal((rows, 768), np.float32)
    with threadpool_limits(1):
        for name in FAISS_METRICS:
            for vectors, count in [(whole, 10), (whole, 100), (real, 100)]:
                yield _against_peers(name, vectors, count)
        for name, cells in [("grid5-rgb", 25), ("grid20-hsv-dev-hes", 400)]:
            width = cells * (DESCRIPTORS[name].cell_width or 1)
            yield _jensen_shannon(name, random.random((rows, width), np.float32).astype(np.float16))


def _against_peers(name: str, vectors: np.ndarray, count: int) -> Check:
    floats = vectors.astype(np.float32)
    (ours, distances), *peers = _timed(
        partial(_labelpond, DISTANCES[name], vectors, count),
        *(partial(peer, name, floats, count) for peer in (_faiss, _scikit_learn)),
    )
    agreed = all(np.allclose(found, distances, rtol=1e-4) for _, found in peers)
    fastest = min(seconds for seconds, _ in peers)
    return Check(
        f"`{name}`, {vectors.shape[1]} {vectors.dtype}, {count} neighbours",
        f"{ours:.2f} s; faiss {peers[0][0]:.2f} s, scikit-learn {peers[1][0]:.2f} s: "
        + (f"{fastest / ours:.2f} times as fast" if agreed else "the results differ"),
        "no slower",
        agreed and ours <= fastest,
    )


def _jensen_shannon(name: str, vectors: np.ndarray) -> Check:
    distances = (DISTANCES[each].on(DESCRIPTORS[name]) for each in ("jensen-shannon", "l2"))
    (divergence, _), (l2, _) = _timed(*(partial(_labelpond, d, vectors, 100) for d in distances))
    return Check(
        f"`jensen-shannon`, `{name}`, 100 neighbours",
        f"{divergence:.2f} s; `l2` {l2:.2f} s: {divergence / l2:.2f} times its time",
        "within 3 times",
        divergence <= 3 * l2,
    )


def _timed(*searches: Callable[[], np.ndarray]) -> list[tuple[float, np.ndarray]]:
    """Each one's best time and its result. They take turns, so that a slow spell hits them all."""
    timings, results = {search: [] for search in searches}, {}
    for search in searches * ROUNDS:
        if sum(timings[search]) < ENOUGH_SECONDS:
            started = time.process_time()
            results[search] = search()
            timings[search].append(time.process_time() - started)
    return [(min(timings[search]), results[search]) for search in searches]


def _labelpond(distance: Distance, vectors: np.ndarray, count: int) -> np.ndarray:
    return nearest(vectors[:QUERIES], vectors[QUERIES:], distance, count).distances


def _faiss(name: str, vectors: np.ndarray, count: int) -> np.ndarray:
    if name == "cosine":
        vectors = vectors.copy()
        faiss.normalize_L2(vectors)
    found, _ = faiss.knn(vectors[:QUERIES], vectors[QUERIES:], count, FAISS_METRICS[name])
    return 1 - found if name == "cosine" else np.sqrt(found) if name == "l2" else found


def _scikit_learn(name: str, vectors: np.ndarray, count: int) -> np.ndarray:
    """Its quick path is for "euclidean" alone, so cosine goes through that too."""
    vectors = normalize(vectors) if name == "cosine" else vectors
    metric = "manhattan" if name == "l1" else "euclidean"
    search = NearestNeighbors(n_neighbors=count, algorithm="brute", metric=metric)
    found, _ = search.fit(vectors[QUERIES:]).kneighbors(vectors[:QUERIES])
    return found**2 / 2 if name == "cosine" else found
