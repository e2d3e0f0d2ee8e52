"""Mixtures made by cutting a histogram into pieces: at random, by k-means or by Otsu's method.

A cut is the index of the first bin of a piece. Classes come in order of mean.
"""

import numpy as np

from labelpond.segmentation.mixture.density import (
    DEVIATION,
    LEAST_PRIOR,
    PRIOR,
    SHAPE,
    Family,
    confine,
    log_joint,
)
from labelpond.segmentation.mixture.histogram import Histogram

KMEANS_ROUNDS = 100


def from_cuts(histogram: Histogram, cuts: np.ndarray, family: Family) -> np.ndarray:
    """Return a mixture for each row of cuts, whose Gaussian classes have the pieces' moments."""
    edges = np.pad(cuts, [(0, 0), (1, 1)], constant_values=(0, len(histogram.shares)))
    mass, first, second = np.diff(_running_moments(histogram)[:, edges])
    mass = mass.clip(LEAST_PRIOR)
    deviations = np.sqrt((second / mass - (first / mass) ** 2).clip(0))
    mixtures = np.stack([mass, first / mass, deviations, np.full_like(mass, 2)], axis=1)
    return np.array([confine(mixture, family) for mixture in mixtures])


def random_mixtures(
    histogram: Histogram, classes: int, count: int, family: Family, rng: np.random.Generator
) -> np.ndarray:
    """Draw mixtures with random cuts and shapes, widened at random so that classes can nest."""
    odds = np.sqrt(histogram.shares)  # the root gives small classes in the tails a chance
    cuts = np.sort(rng.choice(len(odds), (count, classes - 1), p=odds / odds.sum()))
    mixtures = from_cuts(histogram, cuts, family)
    mixtures[:, DEVIATION] *= 0.8 * 5 ** rng.random((count, classes))
    mixtures[:, SHAPE] = rng.uniform(1, 3, (count, classes))
    return np.array([confine(mixture, family) for mixture in mixtures])


def with_a_class_moved(
    histogram: Histogram, mixture: np.ndarray, family: Family, rng: np.random.Generator
) -> np.ndarray:
    """Restart one class, most likely a small one, where the mixture explains too little."""
    x, shares = histogram.positions, histogram.shares
    expected = np.exp(log_joint(mixture, x)).sum(axis=0) / len(x)
    surprise = (shares - expected).clip(0) ** 2 / (shares + expected + 1e-12) + 1e-300
    odds = mixture[PRIOR].clip(0.05) ** -1
    moved = mixture.copy()
    moved[:, rng.choice(len(odds), p=odds / odds.sum())] = (
        share := 0.01 * 30 ** rng.random(),
        rng.choice(x, p=surprise / surprise.sum()),
        np.sqrt(shares @ (x - shares @ x) ** 2) * np.sqrt(share) * 0.5 * 4 ** rng.random(),
        rng.uniform(1, 5),
    )
    return confine(moved, family)


def kmeans_cuts(histogram: Histogram, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Find cuts by Lloyd's algorithm, from k-means++ centres (Arthur and Vassilvitskii, 2007)."""
    x, shares = histogram.positions, histogram.shares
    centres = rng.choice(x, 1, p=shares)
    while len(centres) < classes:
        odds = shares * np.abs(x - centres[:, None]).min(axis=0) ** 2 + 1e-300
        centres = np.sort(np.append(centres, rng.choice(x, p=odds / odds.sum())))
    moments = _running_moments(histogram)
    for _ in range(KMEANS_ROUNDS):
        cuts = np.searchsorted(x, (centres[:-1] + centres[1:]) / 2)
        mass, first, _ = np.diff(moments[:, np.r_[0, cuts, len(x)]])
        moved = np.divide(first, mass, out=centres.copy(), where=mass > 0)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return cuts


def otsu_cuts(histogram: Histogram, classes: int) -> np.ndarray:
    """Find the cuts with the most variance between pieces (Otsu, 1979), by dynamic programming."""
    mass, first, _ = (sums - sums[:, None] for sums in _running_moments(histogram))
    worth = np.divide(first**2, mass, out=np.zeros_like(mass), where=mass > 0)
    worth[np.tril_indices(len(worth), -1)] = -np.inf  # [a, b] is the piece from a up to b
    best, choices = worth[0], []
    for _ in range(classes - 1):
        options = best[:, None] + worth
        best = options.max(axis=0)
        choices.append(options.argmax(axis=0))
    cuts = [len(worth) - 1]
    for choice in reversed(choices):
        cuts.insert(0, choice[cuts[0]])
    return np.array(cuts[:-1])


def _running_moments(histogram: Histogram) -> np.ndarray:
    """Return the sums of 1, x and x squared below each bin edge."""
    terms = histogram.shares * histogram.positions ** np.arange(3)[:, None]
    return np.pad(terms.cumsum(axis=1), [(0, 0), (1, 0)])
