"""Fitting and tuning `best` on synthetic vectors with 300 concepts, in CPU time on one thread.

Vectors have the real descriptors' lengths. A photo has about three concepts, of Zipf-like
frequency, and its vectors are the sum of their directions plus noise. The 300 names are embedded
beforehand, which takes the same time at any size. Memory is the process's peak, vectors and text
model included.
"""

import hashlib
from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check, cpu_seconds, peak_bytes
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS
from labelpond.progress import unreported

BEST = PRESETS["best"]
SIZES = (5_000, 15_000, 50_000)
COLOURS = "red orange yellow green blue purple pink brown black white"
THINGS = (
    "car boat bird horse house flower chair door dress hat cup book ball fish train "
    "bridge lamp cake kite shoe bag phone wall tent bus cat dog tree sign table"
)
CONCEPTS = tuple(f"{colour} {thing}" for colour in COLOURS.split() for thing in THINGS.split())


def run() -> Iterator[Check]:
    texts, seconds = embed_concepts(CONCEPTS, DESCRIPTORS["siglip"], unreported), {}
    with threadpool_limits(1):
        fit(BEST, _training(300, texts))  # loads the compiled code
        for size in SIZES:
            seconds[size] = cpu_seconds(partial(fit, BEST, _training(size, texts)), repeats=1)
            each = seconds[size] / size
            met = each <= 1.25 * seconds[SIZES[0]] / SIZES[0] if size > SIZES[0] else None
            target = "" if met is None else f"at most 1.25 times the time a photo at {SIZES[0]:,}"
            measured = f"{seconds[size]:.1f} s, {1000 * each:.2f} ms a photo"
            yield Check(f"{size:,} photos", measured, target, met)
    peak = peak_bytes()
    yield Check("Peak memory", f"{peak / 1e9:.2f} GB", "under 3 GB", peak < 3e9)


def _training(size: int, texts: np.ndarray) -> Training:
    random, shares = np.random.default_rng(0), 1 / np.arange(5, 5 + len(CONCEPTS))
    tags = random.random((size, len(CONCEPTS)), np.float32) < 3 * shares / shares.sum()
    vectors = {}
    for descriptor in BEST.needs():
        points = tags @ texts + 0.15 * random.standard_normal((size, texts.shape[1]), np.float32)
        vectors[descriptor] = points / np.linalg.norm(points, axis=1, keepdims=True)
    hashes = tuple(hashlib.sha256(str(row).encode()).hexdigest() for row in range(size))
    return Training(vectors, tags, CONCEPTS, hashes, seed=0)
