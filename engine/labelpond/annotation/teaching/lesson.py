"""All that follows from one concept's answers so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from labelpond.annotation.teaching.choosing import most_informative
from labelpond.annotation.teaching.classifier import Classifier, Pool
from labelpond.annotation.teaching.estimates import Estimates, draw_sample, estimate

SCREEN = 24
RECENT_ANSWERS = 48
LEAST_GAIN = 0.01  # in F, below which the recent answers count as no help
FEWEST_YESES = 3  # with fewer the concept has not been found, however little changes


@dataclass(frozen=True)
class Screen:
    """Both fields are rows of the pool."""

    chosen: np.ndarray  # for what they will teach
    sampled: np.ndarray  # at random, for the estimates; they must be shown with no guess


@dataclass(frozen=True)
class Lesson:
    """A lesson never changes: more answers make a new one. Answers are keyed by the pool's rows."""

    pool: Pool
    collection: Pool  # a sample that stands for the pool
    taught: Mapping[int, bool] = field(default_factory=dict)  # fitted; the oldest comes first
    sampled: Mapping[int, bool] = field(default_factory=dict)  # kept out of fitting
    known: Mapping[int, bool] = field(default_factory=dict)  # neither fitted nor asked again

    @cached_property
    def classifier(self) -> Classifier:
        rows, answers = _arrays(self.taught)
        return Classifier.fit(self.pool[rows], answers, self.collection)

    @cached_property
    def probits(self) -> np.ndarray:
        return self.pool.times(self.classifier.weights)

    @cached_property
    def tags(self) -> np.ndarray:
        """Return a bool for each photo: its answer or, failing that, the classifier's guess."""
        return self._with_answers(self.probits >= np.float32(self.classifier.cut))

    def next(
        self, count: int, sample: int, random: np.random.Generator, busy: ArrayLike = ()
    ) -> Screen:
        """Choose `count` unanswered photos in all, or as many as are left, avoiding `busy` rows."""
        is_free = self._is_unanswered.copy()
        is_free[np.asarray(busy, np.intp)] = False
        free = np.flatnonzero(is_free)
        drawn = draw_sample(self.probits[free], self.classifier.cut, min(sample, count), random)
        posterior, rest = self.classifier.posterior, np.delete(free, drawn)
        chosen = most_informative(
            self.pool, posterior, self.probits, rest, count - len(drawn), random
        )
        return Screen(chosen, free[drawn])

    def estimates(self) -> Estimates:
        rows, answers = _arrays(self.sampled)
        unanswered, confirmed = self.probits[self._is_unanswered], int(self._answers[1].sum())
        cut, is_named = self.classifier.cut, bool(self.collection.matches.any())
        return estimate(unanswered, cut, confirmed, self.probits[rows], answers, is_named=is_named)

    @cached_property
    def recent_gain(self) -> float | None:
        """Return the F that the latest answers added to the tags, as far as is now believed.

        It is None until there are answers from before them, and some yeses.
        """
        if len(self.taught) <= RECENT_ANSWERS or self._answers[1].sum() < FEWEST_YESES:
            return None
        older = dict(islice(self.taught.items(), len(self.taught) - RECENT_ANSWERS))
        chances = self._with_answers(ndtr(self.probits))
        now, then = (
            2 * chances[tags].sum() / (tags.sum() + chances.sum())
            for tags in (self.tags, replace(self, taught=older).tags)
        )
        return float(now - then)

    @property
    def has_settled(self) -> bool:
        """Tell whether more screens have stopped helping."""
        return self.recent_gain is not None and self.recent_gain < LEAST_GAIN

    @cached_property
    def _answers(self) -> tuple[np.ndarray, np.ndarray]:
        return _arrays({**self.known, **self.sampled, **self.taught})

    @cached_property
    def _is_unanswered(self) -> np.ndarray:
        is_unanswered = np.ones(len(self.pool), bool)
        is_unanswered[self._answers[0]] = False
        return is_unanswered

    def _with_answers(self, values: np.ndarray) -> np.ndarray:
        rows, answers = self._answers
        values[rows] = answers
        return values


def _arrays(answers: Mapping[int, bool]) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(answers, np.intp), np.fromiter(answers.values(), bool)
