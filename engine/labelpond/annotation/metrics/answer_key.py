"""The answers that scores are judged against, some of which may be unknown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from labelpond.annotation.blocks import blocks
from labelpond.annotation.labels import Answer, Labels
from labelpond.annotation.metrics.decisions import Tally
from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.spelling import folded


@dataclass(frozen=True)
class AnswerKey:
    """Both arrays are bools, photos by concepts. An unknown cell is False in `tags`."""

    tags: np.ndarray
    unknown: np.ndarray

    @classmethod
    def complete(cls, tags: np.ndarray) -> Self:
        return cls(tags, np.zeros(tags.shape, bool))

    @classmethod
    def of(cls, answers: np.ndarray) -> Self:
        """Read an array of `Answer`s, in which ABSENT counts as NO."""
        return cls(answers == Answer.YES, answers == Answer.UNKNOWN)

    def __getitem__(self, cells: Any) -> Self:
        return type(self)(self.tags[cells], self.unknown[cells])

    @cached_property
    def is_complete(self) -> bool:
        return not self.unknown.any()

    @property
    def counts(self) -> np.ndarray:
        """Return the number of answers for each concept."""
        return len(self.tags) - self.unknown.sum(axis=0)

    def unknown_last(self, scores: np.ndarray) -> np.ndarray:
        """Put the unknown cells below all others, where they change no AP and pass no threshold."""
        return scores if self.is_complete else np.where(self.unknown, -np.inf, scores)

    def answered(self, decided: np.ndarray) -> np.ndarray:
        """Keep only the tags that can be called right or wrong."""
        return decided if self.is_complete else decided & ~self.unknown

    def judged(self, prediction: Prediction) -> Prediction:
        """Give a prediction whose AP and F against `tags` skip the unknown cells."""
        scores, decided = self.unknown_last(prediction.scores), self.answered(prediction.decided)
        return Prediction(prediction.concepts, scores, decided)

    def tally(self, decided: np.ndarray) -> Tally:
        return Tally.of(self.answered(decided), self.tags)

    def mean_ap(self, scores: np.ndarray) -> float:
        return mean_average_precision(self.unknown_last(scores), self.tags)

    def macro_f(self, decided: np.ndarray) -> float:
        return float(np.nanmean(self.tally(decided).f))

    def headline(self, scores: np.ndarray, decided: np.ndarray) -> dict[str, float]:
        return {"map": self.mean_ap(scores), "f_macro": self.macro_f(decided)}


def answers_for(concepts: tuple[str, ...], labels: Labels) -> np.ndarray:
    """Give the `Answer`s to score against, photos by `concepts`, matched by name or path.

    A concept that the labels do not name is on no photo. One with nothing but YES would make any
    ranking perfect, so its unknown cells become ABSENT.
    """
    return _answers_at(_columns_of(concepts, labels), labels)


def answer_blocks(concepts: tuple[str, ...], labels: Labels) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield `answers_for` a block of concepts at a time, with their place in `concepts`."""
    columns = _columns_of(concepts, labels)
    for block in blocks(len(concepts), len(labels)):
        yield block, _answers_at(columns[block], labels)


def _columns_of(concepts: tuple[str, ...], labels: Labels) -> np.ndarray:
    """Find each concept's column in the labels, or -1."""
    if concepts == labels.concepts:
        return np.arange(len(concepts))
    names = chain(enumerate(labels.tree.path_names), enumerate(labels.concepts))
    columns = {folded(name): column for column, name in names}
    return np.array([columns.get(folded(concept), -1) for concept in concepts], int)


def _answers_at(columns: np.ndarray, labels: Labels) -> np.ndarray:
    answers = np.full((len(labels), len(columns)), Answer.NO, np.int8, order="F")
    answers[:, columns >= 0] = labels.answers(columns[columns >= 0])
    unknown, yes = answers == Answer.UNKNOWN, answers == Answer.YES
    answers[unknown & (unknown | yes).all(axis=0) & yes.any(axis=0)] = Answer.ABSENT
    return answers
