"""Minimum-error thresholds of a mixture."""

import numpy as np

from labelpond.segmentation.mixture.density import log_joint


def minimum_error_thresholds(mixture: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the bin edge between each class and the next that misplaces the least probability.

    Classes must be in order of mean. Where the weighted densities cross, the edge is a crossing.
    """
    mass = np.exp(log_joint(mixture, positions))
    edges = (positions[:-1] + positions[1:]) / 2
    thresholds = []
    for split in range(1, len(mass)):
        darker, brighter = mass[:split].sum(axis=0), mass[split:].sum(axis=0)
        errors = brighter.cumsum()[:-1] + darker[::-1].cumsum()[::-1][1:]
        # Far-apart classes leave a stretch with no error at all: take its middle.
        thresholds.append(np.median(edges[errors == errors.min()]))
    return np.array(thresholds)
