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
from labelpond.segmentation.mixture.density import (
    DEVIATION,
    LEAST_PRIOR,
    MEAN,
    PRIOR,
    SHAPE,
    Family,
    confine,
    expect,
)
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.maximization import maximize

LONGEST_JUMP = 30.0  # in EM steps


@dataclass(frozen=True)
class Ascent:
    mixture: np.ndarray
    trace: list[float]  # the log-likelihood at the start and after each iteration
    converged: bool


class Em(Parameters):
    iterations: int = Field(500, ge=1, le=10_000, description="The most iterations to run.")
    tolerance: float = Field(
        1e-6, ge=1e-12, le=0.01, description="Stop at a gain below this, in nats a voxel."
    )

    def climb(
        self,
        histogram: Histogram,
        mixture: np.ndarray,
        family: Family,
        progress: Progress = unreported,
    ) -> Ascent:
        x, shares = histogram.positions, histogram.shares
        trace = [expect(mixture, x, shares)[0]]
        for iteration in range(self.iterations):
            mixture, likelihood = iterate(mixture, x, shares, family)
            trace.append(likelihood)
            if trace[-1] - trace[-2] < self.tolerance:
                return Ascent(mixture, trace, converged=True)
            progress(iteration / self.iterations)
        return Ascent(mixture, trace, converged=False)


@njit(cache=True, nogil=True)
def iterate(
    mixture: np.ndarray, x: np.ndarray, shares: np.ndarray, family: Family
) -> tuple[np.ndarray, float]:
    """A mixture at least as likely, and its log-likelihood."""
    first = _step(mixture, x, shares, family)[0]
    second, plain = _step(first, x, shares, family)
    jumped = _step(_jump(mixture, first, second, family), x, shares, family)[0]
    bold = expect(jumped, x, shares)[0]
    return (jumped, bold) if bold > plain else (second, expect(second, x, shares)[0])


@njit(cache=True, nogil=True)
def _jump(start: np.ndarray, first: np.ndarray, second: np.ndarray, family: Family) -> np.ndarray:
    speed, bend = first - start, second - 2 * first + start
    length = math.sqrt((speed[:SHAPE] ** 2).sum() / ((bend[:SHAPE] ** 2).sum() + 1e-30))
    length = min(max(length, 1.0), LONGEST_JUMP)
    return confine(start + 2 * length * speed + length**2 * bend, family)


@njit(cache=True, nogil=True)
def _step(
    mixture: np.ndarray, x: np.ndarray, shares: np.ndarray, family: Family
) -> tuple[np.ndarray, float]:
    """The mixture after one E-step and one M-step, and the log-likelihood before."""
    likelihood, claims = expect(mixture, x, shares)
    updated, variance = mixture.copy(), 0.0
    for k in range(len(claims)):
        mass = claims[k].sum()
        updated[PRIOR, k] = max(mass, 1e-300)
        if mass > LEAST_PRIOR:  # a class that has all but vanished stays as it is
            updated[MEAN, k], updated[DEVIATION, k], updated[SHAPE, k] = maximize(
                x, claims[k] / mass, mixture[MEAN, k], mixture[SHAPE, k], family.limits
            )
        if family.tied:
            variance += (claims[k] * (x - updated[MEAN, k]) ** 2).sum()
    if family.tied:
        updated[DEVIATION].fill(max(math.sqrt(variance), family.limits[DEVIATION, 0]))
    return updated, likelihood
