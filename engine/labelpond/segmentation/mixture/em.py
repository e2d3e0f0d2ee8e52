"""Expectation-maximization whose likelihood never falls.

Where classes overlap EM creeps, so each iteration also tries a jump along the path of two steps
(SQUAREM: Varadhan and Roland, 2008), and keeps it only if it is better.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from pydantic import Field

from labelpond.parameters import Parameters
from labelpond.progress import Progress, unreported
from labelpond.segmentation.mixture.density import SHAPE, Expectation, Family, confine, expect
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.maximization import maximize

LONGEST_JUMP = 30.0  # in EM steps


@dataclass(frozen=True)
class EmResult:
    mixture: np.ndarray
    trace: list[float]  # the log-likelihood at the start and after each iteration
    converged: bool


class Em(Parameters):
    iterations: int = Field(500, ge=1, le=10_000, description="The most iterations to run.")
    tolerance: float = Field(
        1e-6, ge=1e-12, le=0.01, description="Stop at a gain below this, in nats a voxel."
    )

    def fit(
        self,
        histogram: Histogram,
        mixture: np.ndarray,
        family: Family,
        progress: Progress = unreported,
    ) -> EmResult:
        x, shares = histogram.positions, histogram.shares
        here = expect(mixture, x, shares)
        trace = [here.likelihood]
        for iteration in range(self.iterations):
            here = iterate(here, x, shares, family)
            trace.append(here.likelihood)
            if trace[-1] - trace[-2] < self.tolerance:
                return EmResult(here.mixture, trace, converged=True)
            progress(iteration / self.iterations)
        return EmResult(here.mixture, trace, converged=False)


def iterate(start: Expectation, x: np.ndarray, shares: np.ndarray, family: Family) -> Expectation:
    """Take one accelerated EM iteration, to a mixture that is at least as likely."""
    first = expect(maximize(start, x, family), x, shares)
    second = maximize(first, x, family)
    jump = confine(_jump(start.mixture, first.mixture, second), family)
    bold = expect(maximize(expect(jump, x, shares), x, family), x, shares)
    return bold if bold.likelihood > first.likelihood else expect(second, x, shares)


def _jump(start: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    landing = np.empty_like(start)
    _extrapolate(landing, start, first, second)
    return landing


@njit(cache=True, nogil=True)
def _extrapolate(
    landing: np.ndarray, start: np.ndarray, first: np.ndarray, second: np.ndarray
) -> None:
    """Write into `landing` a point on the parabola through three mixtures.

    The straighter their path, the further it lies.
    """
    speeds = accelerations = 0.0
    for row in range(SHAPE):  # the shapes, on their larger scale, have no say in the length
        for k in range(start.shape[1]):
            speeds += (first[row, k] - start[row, k]) ** 2
            accelerations += (second[row, k] - 2 * first[row, k] + start[row, k]) ** 2
    length = min(max(math.sqrt(speeds / (accelerations + 1e-30)), 1.0), LONGEST_JUMP)
    for row in range(len(start)):
        for k in range(start.shape[1]):
            a, b, c = start[row, k], first[row, k], second[row, k]
            landing[row, k] = a + 2 * length * (b - a) + length**2 * (c - 2 * b + a)
