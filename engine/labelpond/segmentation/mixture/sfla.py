"""The shuffled frog-leaping algorithm (Eusuff and Lansey, 2003), as a start for EM.

A frog is a whole mixture, and its fitness is the histogram's log-likelihood.
"""

from typing import Self

import numpy as np
from numba import njit
from pydantic import Field, model_validator

from labelpond.parameters import Parameters
from labelpond.progress import Progress, unreported
from labelpond.segmentation.mixture.density import (
    DEVIATION,
    MEAN,
    PRIOR,
    bounds,
    log_likelihood,
)
from labelpond.segmentation.mixture.histogram import Histogram


class Sfla(Parameters):
    frogs: int = Field(30, ge=2, le=500, description="Candidate mixtures in the population.")
    memeplexes: int = Field(5, ge=1, le=50, description="Groups that the frogs are dealt into.")
    leaps: int = Field(5, ge=1, le=50, description="Leaps in each memeplex between shuffles.")
    shuffles: int = Field(12, ge=1, le=500, description="Rounds of dealing and leaping.")
    max_step: float = Field(
        0.5, ge=0.01, le=1, description="The longest leap, as a share of each parameter's range."
    )

    @model_validator(mode="after")
    def _fills_every_memeplex(self) -> Self:
        if self.frogs < 2 * self.memeplexes:
            raise ValueError("each memeplex needs at least two frogs")
        return self

    def search(
        self,
        histogram: Histogram,
        classes: int,
        rng: np.random.Generator,
        progress: Progress = unreported,
    ) -> tuple[np.ndarray, list[float]]:
        """The best frog, and the best fitness at the start and after each shuffle."""
        x, shares, limits = histogram.positions, histogram.shares, bounds(len(histogram.shares))
        longest = self.max_step * np.diff(limits)
        frogs = random_frogs(histogram, classes, self.frogs, rng)
        fitness = np.array([log_likelihood(frog, x, shares) for frog in frogs])
        trace = [float(fitness.max())]
        for shuffle in range(self.shuffles):
            spares = random_frogs(histogram, classes, self.memeplexes * self.leaps, rng)
            strides = rng.random((len(spares), 2))
            for turn, members in enumerate(deal(fitness, self.memeplexes)):
                own = slice(turn * self.leaps, (turn + 1) * self.leaps)
                _evolve(frogs, fitness, members, strides[own], spares[own], longest, x, shares)
            trace.append(float(fitness.max()))
            progress((shuffle + 1) / self.shuffles)
        return frogs[fitness.argmax()], trace


def deal(fitness: np.ndarray, memeplexes: int) -> list[np.ndarray]:
    """Each memeplex's frogs, dealt round-robin from the fittest down."""
    ranked = np.argsort(-fitness, kind="stable")
    return [ranked[first::memeplexes].copy() for first in range(memeplexes)]


def random_frogs(
    histogram: Histogram, classes: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Mixtures with their classes in order of mean, so that a leap moves like towards like."""
    x, shares, limits = histogram.positions, histogram.shares, bounds(len(histogram.shares))
    frogs = rng.uniform(limits[:, :1], limits[:, 1:], (count, 4, classes))
    frogs[:, PRIOR] /= frogs[:, PRIOR].sum(axis=1, keepdims=True)
    # Means fall where the voxels are; the root gives small classes in the tails a chance.
    odds = np.sqrt(shares)
    frogs[:, MEAN] = np.sort(rng.choice(x, (count, classes), p=odds / odds.sum()))
    spread = np.sqrt(shares @ (x - shares @ x) ** 2)
    deviations = spread * rng.uniform(0.05, 1.2, (count, classes))
    frogs[:, DEVIATION] = deviations.clip(*limits[DEVIATION])
    return frogs


@njit(cache=True, nogil=True)
def _evolve(
    frogs: np.ndarray,
    fitness: np.ndarray,
    members: np.ndarray,
    strides: np.ndarray,
    spares: np.ndarray,
    longest: np.ndarray,
    x: np.ndarray,
    shares: np.ndarray,
) -> None:
    """A memeplex's worst frog leaps at its best, else at the best of all, else is replaced."""
    for leap in range(len(spares)):
        ranked = members[np.argsort(fitness[members])]
        worst, leaders = ranked[0], (ranked[-1], fitness.argmax())
        for attempt in range(3):
            if attempt < 2:
                frog = _leap(frogs[worst], frogs[leaders[attempt]], strides[leap, attempt], longest)
            else:
                frog = spares[leap]
            landed = log_likelihood(frog, x, shares)
            if landed > fitness[worst]:
                break
        _copy(frog, frogs[worst])
        fitness[worst] = landed


@njit(cache=True, nogil=True)
def _leap(frog: np.ndarray, leader: np.ndarray, stride: float, longest: np.ndarray) -> np.ndarray:
    landed = frog + np.minimum(np.maximum(stride * (leader - frog), -longest), longest)
    priors = landed[PRIOR]
    priors /= priors.sum()
    return landed


@njit(cache=True, nogil=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment would take numba seconds longer to compile."""
    for index in np.ndindex(source.shape):
        target[index] = source[index]
