"""The SFLA-EM fit: its speed, and how often its start leads to the best optimum.

Speed: three classes on the brain voxels of the first five BraTS FLAIR scans, histogram included,
beside scikit-learn's GaussianMixture with its defaults. Starts: the FLAIR and T1 brain histograms
of the 25 BraTS cases, and 50 drawn from random mixtures, fitted with 2, 3 and 4 classes in turn.
A fit succeeds if it ends within 0.001 nats a voxel of the best of 200 random restarts of EM, or
above. At equal time, a start is repeated until it has used SFLA-EM's CPU time, and its best counts.
"""

import time
from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy import stats
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.segmentation.mixture.fitting import SflaEm
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.reading import find_cases, read_volume
from labelpond.settings import override

RESTARTS, NEAR = 200, 0.001
RIVALS = {
    "Random starts": {"start": "random"},
    "k-means starts": {"start": "kmeans"},
    "Otsu's start (one run, as it never varies)": {"start": "otsu"},
    "The paper's SFLA, without learning or scouts": {
        "sfla.frogs": 30,
        "sfla.memeplexes": 5,
        "sfla.leaps": 5,
        "sfla.shuffles": 12,
        "sfla.learning": 0,
        "sfla.scouts": 0,
    },
}


def run() -> Iterator[Check]:
    cases, _ = find_cases(real_data("brats"))
    scans = (read_volume(case.scans[name]).data for name in ("flair", "t1") for case in cases)
    brains = [scan[scan > 0].astype(np.float32) for scan in scans]
    with threadpool_limits(1):
        yield speed(brains[:5])
        yield from starts(brains)


def speed(brains: list[np.ndarray]) -> Check:
    ours = np.mean([cpu_seconds(lambda v=v: SflaEm().fit_mixture(v, 3, 0)) for v in brains])
    peer = GaussianMixture(3, random_state=0)
    theirs = np.mean([cpu_seconds(lambda v=v: peer.fit(v[:, None]), 1) for v in brains])
    measured = f"{ours * 1000:.0f} ms; scikit-learn {theirs:.2f} s: {theirs / ours:.0f} times"
    return Check("One fit of a brain's voxels", measured, "20 times faster", theirs >= 20 * ours)


def starts(brains: list[np.ndarray]) -> Iterator[Check]:
    rng, classes = np.random.default_rng(0), 2 + np.arange(len(brains) + 50) % 3
    samples = brains + [synthetic(k, rng) for k in classes[len(brains) :]]
    histograms = [Histogram.of(values, SflaEm().bins) for values in samples]
    results = np.array([race(*task) for task in zip(histograms, classes.tolist(), strict=True)])
    for name, found in zip(["SFLA start", *RIVALS], results.T, strict=True):
        by_classes = ", ".join(f"{found[classes == k].mean():.0%}" for k in (2, 3, 4))
        measured = (
            f"{found.sum()} of {len(found)} ({found[: len(brains)].sum()} real); "
            f"{by_classes} with 2, 3, 4 classes"
        )
        if name in RIVALS:
            yield Check(f"{name}, at equal time", measured)
        else:
            yield Check(f"{name} reaches the best optimum", measured, "95", found.mean() >= 0.95)


def synthetic(classes: int, rng: np.random.Generator) -> np.ndarray:
    sizes = rng.multinomial(200_000, rng.dirichlet(np.full(classes, 2)))
    shapes, means, scales = rng.uniform((1, 0, 8), (4, 200, 35), (classes, 3)).T
    parts = zip(shapes, means, scales, sizes, strict=True)
    return np.concatenate([stats.gennorm.rvs(*part, random_state=rng) for part in parts])


def race(histogram: Histogram, classes: int) -> list[bool]:
    """Whether SFLA-EM succeeds, and then each rival."""

    def likelihood(fitter: SflaEm, seed: int) -> float:
        return fitter.fit_histogram(histogram, classes, seed).em_result.trace[-1]

    goal = max(likelihood(SflaEm(start="random"), 10**6 + n) for n in range(RESTARTS)) - NEAR
    started = time.process_time()
    reached = [likelihood(SflaEm(), 0) >= goal]
    allowed = time.process_time() - started
    for settings in RIVALS.values():
        fitter, end = override(SflaEm(), settings), time.process_time() + allowed
        for seed in count():
            success = likelihood(fitter, seed) >= goal
            if success or fitter.start == "otsu" or time.process_time() > end:
                break
        reached.append(success)
    return reached
