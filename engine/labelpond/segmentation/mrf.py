"""A Potts Markov random field: neighbouring voxels prefer the same class."""

import numpy as np

from labelpond.progress import Progress, unreported

ROUNDS = 5


def smooth_posteriors(
    log_posteriors: np.ndarray,
    inside: np.ndarray,
    spacing_mm: np.ndarray,
    strength: float,
    progress: Progress = unreported,
) -> np.ndarray:
    """Return the mean-field posteriors, classes by voxels, which are 0 outside the mask.

    A class gains `strength` nats where all six neighbours have it. Neighbours count by the inverse
    square of their distance, so thick slices hardly bind each other. All voxels are updated at
    once, so the result does not depend on the direction of any axis.
    """
    closeness = (np.array(inside.shape) > 1) / spacing_mm**2
    pulls = (strength * closeness / (2 * closeness.sum() or 1)).astype(np.float32)
    evidence = np.ascontiguousarray(log_posteriors, np.float32).clip(-60)
    beliefs = _normalised(evidence.copy(), inside)
    for done in range(ROUNDS if strength else 0):
        support = evidence.copy()
        for axis, pull in enumerate(pulls, start=1):
            giving, taking = np.moveaxis(pull * beliefs, axis, 0), np.moveaxis(support, axis, 0)
            taking[1:] += giving[:-1]
            taking[:-1] += giving[1:]
        beliefs = _normalised(support, inside)
        progress((done + 1) / ROUNDS)
    return beliefs


def _normalised(logs: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Turn log probabilities, in place, into ones that sum to 1 inside the mask and 0 outside."""
    np.exp(logs, out=logs)
    logs *= inside / logs.sum(axis=0)
    return logs
