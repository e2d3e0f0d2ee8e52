"""Choosing the photos whose answers will teach the most."""

import numpy as np

from labelpond.annotation.teaching.classifier import Pool
from labelpond.annotation.teaching.probit import Posterior, density_over_tail

CANDIDATES = 300


def most_informative(
    pool: Pool,
    posterior: Posterior,
    probits: np.ndarray,
    rows: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Choose up to `count` of `rows`. `probits` has one value for each photo of the pool.

    The candidates are the photos nearest to the boundary. Each pick is the one whose answer would
    most reduce the doubt about all of them, given the picks before it. So a screen covers the
    kinds of doubtful photo, and passes over oddities and look-alikes.
    """
    # With no name and no answer every photo ties, and file order must not decide.
    distances = np.abs(probits[rows]) + 1e-4 * random.random(len(rows), np.float32)
    wanted = min(max(CANDIDATES, count), len(rows))
    candidates = rows[np.argpartition(distances, wanted - 1)[:wanted]] if wanted else rows
    if count >= len(candidates):
        return candidates
    inputs = pool[candidates].inputs
    whitened, means = posterior.whitened(inputs), inputs @ posterior.mean
    covariance, picks = whitened @ whitened.T, list[int]()
    for _ in range(count):
        scale = np.sqrt(1 + covariance.diagonal())
        z = means / scale
        # An answer is expected to take this share of its squared covariance off each variance.
        information = density_over_tail(z) * density_over_tail(-z) / scale**2
        gains = (np.exp(-(z**2) / 2) / scale) @ covariance**2 * information
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        covariance -= np.outer(covariance[pick], covariance[pick] * information[pick])
    return candidates[picks]
