"""The shuffled frog-leaping algorithm (Eusuff and Lansey, 2003), as a start for EM.

A frog is a whole mixture, and its fitness is the histogram's log-likelihood. Two additions, which
`learning=0` and `scouts=0` turn off, get it to the best optimum far more often. A raw frog's
fitness says little about where EM would take it, so frogs learn by EM as they land. And no leap
takes a class to where no frog has one, so scouts do.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from labelpond.parameters import Parameters
from labelpond.progress import Progress, unreported
from labelpond.segmentation.mixture.density import MEAN, Family, confine, expect
from labelpond.segmentation.mixture.em import iterate
from labelpond.segmentation.mixture.histogram import Histogram
from labelpond.segmentation.mixture.starts import random_mixtures, with_a_class_moved

# Each coordinate goes its own random share of the way to the leader, and may overshoot: leaps that
# stay on the line between two frogs shrink the population to a point before it has found much.
LONGEST_STRIDE = 2.0
SHUFFLES = {2: 2, 3: 5, 4: 24}  # by classes: each one more multiplies the local optima


@dataclass(frozen=True)
class Frog:
    mixture: np.ndarray  # in order of mean, so that a leap moves like towards like
    fitness: float


class Sfla(Parameters):
    frogs: int = Field(30, ge=2, le=500, description="Candidate mixtures in the population.")
    memeplexes: int = Field(
        3, ge=1, le=50, description="Groups that the frogs are partitioned into."
    )
    leaps: int = Field(1, ge=1, le=50, description="Leaps in each memeplex between shuffles.")
    shuffles: int | None = Field(
        None,
        ge=1,
        le=500,
        description="Rounds of shuffling and leaping. By default, more for more classes.",
    )
    max_step: float = Field(
        0.5, ge=0.01, le=1, description="The longest leap, as a share of each parameter's range."
    )
    learning: int = Field(
        25, ge=0, le=50, description="The most EM iterations for a frog that lands. 0 in the paper."
    )
    tolerance: float = Field(
        1e-5, ge=1e-12, le=0.01, description="A frog stops learning at a gain below this."
    )
    scouts: int = Field(
        3,
        ge=0,
        le=50,
        description="Tries to move a class of each memeplex's best frog. 0 in the paper.",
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
        family: Family,
        rng: np.random.Generator,
        progress: Progress = unreported,
    ) -> tuple[np.ndarray, list[float]]:
        """Return the best frog, and the best fitness at the start and after each shuffle."""
        population = _Population(self, histogram, classes, family, rng)
        trace = [population.best.fitness]
        shuffles = self.shuffles or SHUFFLES.get(classes, max(SHUFFLES.values()))
        for shuffle in range(shuffles):
            for members in partition(
                np.array([frog.fitness for frog in population.frogs]), self.memeplexes
            ):
                for move in [population.scout] * self.scouts + [population.leap] * self.leaps:
                    move(sorted(members, key=lambda member: population.frogs[member].fitness))
                    progress(shuffle / shuffles)
            trace.append(population.best.fitness)
        return population.best.mixture, trace


def partition(fitness: np.ndarray, memeplexes: int) -> list[np.ndarray]:
    """Return each memeplex's frogs, assigned round-robin from the fittest down."""
    ranked = np.argsort(-fitness, kind="stable")
    return [ranked[first::memeplexes] for first in range(memeplexes)]


class _Population:
    """The population of one search. A move takes a memeplex's members, from worst to best."""

    def __init__(
        self,
        sfla: Sfla,
        histogram: Histogram,
        classes: int,
        family: Family,
        rng: np.random.Generator,
    ) -> None:
        self.histogram, self.classes, self.family, self.rng = histogram, classes, family, rng
        self.sfla, self.longest = sfla, sfla.max_step * np.diff(family.limits)
        self.frogs = self._random(sfla.frogs)

    @property
    def best(self) -> Frog:
        return max(self.frogs, key=lambda frog: frog.fitness)

    def leap(self, members: list[int]) -> None:
        """Move the worst frog towards its memeplex's best, else the best of all, or replace it."""
        worst = self.frogs[members[0]]
        for leader in (self.frogs[members[-1]], self.best):
            strides = self.rng.uniform(0, LONGEST_STRIDE, worst.mixture.shape)
            step = (strides * (leader.mixture - worst.mixture)).clip(-self.longest, self.longest)
            frog = self._land(confine(worst.mixture + step, self.family))
            if frog.fitness > worst.fitness:
                break
        else:
            (frog,) = self._random(1)
        self.frogs[members[0]] = frog

    def scout(self, members: list[int]) -> None:
        best = self.frogs[members[-1]]
        frog = self._land(with_a_class_moved(self.histogram, best.mixture, self.family, self.rng))
        if frog.fitness > best.fitness:
            self.frogs[members[-1]] = frog

    def _random(self, count: int) -> list[Frog]:
        mixtures = random_mixtures(self.histogram, self.classes, count, self.family, self.rng)
        return [self._land(mixture) for mixture in mixtures]

    def _land(self, mixture: np.ndarray) -> Frog:
        x, shares = self.histogram.positions, self.histogram.shares
        here = expect(mixture, x, shares)
        for _ in range(self.sfla.learning):
            before, here = here, iterate(here, x, shares, self.family)
            if here.likelihood - before.likelihood < self.sfla.tolerance:
                break
        return Frog(here.mixture.take(here.mixture[MEAN].argsort(), axis=1), here.likelihood)
