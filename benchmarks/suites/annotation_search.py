"""Approximate search among a million vectors, beside an exact scan, in CPU time on one thread.

Each stand-in is a random mixture of the SigLIP vectors of three of Corel-5k's training photos. The
queries are the test photos' vectors, and sentences about concepts. Recall is the share of the true
nearest 50 that are among the 50 found.
"""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import corel
from benchmarks.harness import Check, cpu_seconds
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.labels import Split
from labelpond.annotation.pretrained import embed_texts
from labelpond.annotation.search import VECTORS_PER_CHUNK, VectorSearch, quantised
from labelpond.annotation.teaching.annotator import Taught

COUNT, QUERIES, NEAREST, SHOWN = 1_000_000, 12, 50, 240


def run() -> Iterator[Check]:
    real, tested = (
        corel.described(Taught(), part).vectors[DESCRIPTORS["siglip"]]
        for part in (Split.TRAIN, Split.TEST)
    )
    concepts = corel.collection().labels.concepts[:QUERIES]
    queries = np.vstack(
        [tested[::40][:QUERIES], embed_texts([f"a photo of {c}" for c in concepts])]
    )
    rng = np.random.default_rng(0)
    vectors = np.empty((COUNT, real.shape[1]), np.float16)
    cosines, exact_seconds = np.empty((COUNT, len(queries)), np.float32), 0.0
    with threadpool_limits(1):
        for start in range(0, COUNT, VECTORS_PER_CHUNK):
            mixed, part = _mixtures(real, rng), slice(start, start + VECTORS_PER_CHUNK)
            vectors[part], cosines[part] = mixed, mixed @ queries.T
            exact_seconds += cpu_seconds(lambda mixed=mixed: mixed @ queries[0], 1)
        started = time.process_time()
        search = VectorSearch(vectors, quantised(vectors))
        yield Check("Making the codes", f"{time.process_time() - started:.0f} s")
        for share in (1, 0.03):
            allowed = rng.random(COUNT) < share
            for kind, columns in (
                ("Photos", range(QUERIES)),
                ("Sentences", range(QUERIES, len(queries))),
            ):
                recall, seconds = _recall_and_seconds(search, queries, cosines, allowed, columns)
                yield Check(
                    f"{kind}, among {share:.0%} of {COUNT:,}",
                    f"recall {recall:.3f} in {1000 * seconds:.0f} ms; "
                    f"exact {1000 * exact_seconds:.0f} ms",
                    "0.95 in 200 ms",
                    recall >= 0.95 and seconds <= 0.2,
                )


def _mixtures(real: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    weights = rng.dirichlet(np.ones(3), VECTORS_PER_CHUNK).astype(np.float32)
    mixed = np.einsum("pk,pkv->pv", weights, real[rng.integers(len(real), size=weights.shape)])
    return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def _recall_and_seconds(search, queries, cosines, allowed, columns) -> tuple[float, float]:
    recalls, seconds = [], []
    for column in columns:
        started = time.process_time()
        found, _ = search.nearest(queries[column], SHOWN, allowed)
        seconds.append(time.process_time() - started)
        true = np.argpartition(np.where(allowed, -cosines[:, column], np.inf), NEAREST)[:NEAREST]
        recalls.append(np.isin(true, found[:NEAREST]).mean())
    return float(np.mean(recalls)), median(seconds)
