"""The shuffled frog-leaping algorithm (Eusuff and Lansey, 2003), as a start for EM.

A frog is a whole mixture, and its fitness is the histogram's log-likelihood.
"""

from typing import Self

import numpy as np
from numba import njit
from pydantic import Field, model_validator

from labelpond.parameters import Parameters
from labelpond.progress import Progress, unreported
from labelpond.segmentation.mixture.density import LEAST_PRIOR, PRIOR, bounds, log_likelihood
from labelpond.segmentation.mixture.histogram import Histogram

# Each coordinate goes its own random share of the way to the leader, and may overshoot: leaps that
# stay on the line between two frogs shrink the population to a point before it has found much.
LONGEST_STRIDE = 2.0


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
        reach = np.column_stack([limits, self.max_step * np.diff(limits)])
        frogs = random_frogs(histogram, classes, self.frogs, rng)
        fitness = np.array([log_likelihood(frog, x, shares) for frog in frogs])
        trace = [float(fitness.max())]
        for shuffle in range(self.shuffles):
            spares = random_frogs(histogram, classes, self.memeplexes * self.leaps, rng)
            strides = rng.uniform(0, LONGEST_STRIDE, (len(spares), 2, 4, classes))
            for turn, members in enumerate(deal(fitness, self.memeplexes)):
                own = slice(turn * self.leaps, (turn + 1) * self.leaps)
                _evolve(frogs, fitness, members, strides[own], spares[own], reach, x, shares)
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
    """Each cuts the histogram at random, and gives every piece a class with about its moments.

    So classes come in order of mean, and a leap moves like towards like.
    """
    x, shares, limits = histogram.positions, histogram.shares, bounds(len(histogram.shares))
    odds = np.sqrt(shares)  # the root gives small classes in the tails a chance
    cuts = np.sort(rng.choice(len(x), (count, classes - 1), p=odds / odds.sum()))
    edges = np.column_stack([np.zeros(count, int), cuts, np.full(count, len(x))])
    mass, first, second = (np.diff(np.append(0, shares * x**n).cumsum()[edges]) for n in range(3))
    mass = mass.clip(LEAST_PRIOR)
    means = first / mass
    deviations = np.sqrt((second / mass - means**2).clip(0)) * rng.uniform(0.8, 1.5, mass.shape)
    frogs = np.stack([mass, means, deviations, rng.uniform(1, 3, mass.shape)], axis=1)
    frogs = frogs.clip(limits[:, :1], limits[:, 1:])
    frogs[:, PRIOR] /= frogs[:, PRIOR].sum(axis=1, keepdims=True)
    return frogs


@njit(cache=True, nogil=True)
def _evolve(
    frogs: np.ndarray,
    fitness: np.ndarray,
    members: np.ndarray,
    strides: np.ndarray,
    spares: np.ndarray,
    reach: np.ndarray,
    x: np.ndarray,
    shares: np.ndarray,
) -> None:
    """A memeplex's worst frog leaps at its best, else at the best of all, else is replaced."""
    for leap in range(len(spares)):
        ranked = members[np.argsort(fitness[members])]
        worst, leaders = ranked[0], (ranked[-1], fitness.argmax())
        for attempt in range(3):
            if attempt < 2:
                frog = _leap(frogs[worst], frogs[leaders[attempt]], strides[leap, attempt], reach)
            else:
                frog = spares[leap]
            landed = log_likelihood(frog, x, shares)
            if landed > fitness[worst]:
                break
        _copy(frog, frogs[worst])
        fitness[worst] = landed


@njit(cache=True, nogil=True)
def _leap(
    frog: np.ndarray, leader: np.ndarray, stride: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """`reach` holds each row's least value, greatest value and longest step."""
    landed = np.empty_like(frog)
    for row, k in np.ndindex(frog.shape):
        least, greatest, longest = reach[row]
        step = min(max(stride[row, k] * (leader[row, k] - frog[row, k]), -longest), longest)
        landed[row, k] = min(max(frog[row, k] + step, least), greatest)
    priors = landed[PRIOR]
    priors /= priors.sum()
    return landed


@njit(cache=True, nogil=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment would take numba seconds longer to compile."""
    for index in np.ndindex(source.shape):
        target[index] = source[index]
