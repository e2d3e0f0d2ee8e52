"""What every annotator provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from labelpond.annotation.blocks import blocks
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.labels import Answer, Labels
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.suspects import Suspects
from labelpond.arrays import Arrays
from labelpond.parameters import Component
from labelpond.progress import Progress
from labelpond.settings import override

# With more yeses than this for each no, a few answers describe no boundary.
MOST_YESES_PER_NO = 10
COLLECTION_SAMPLE = 2000


@dataclass(frozen=True)
class Training:
    """All that an annotator may learn from."""

    vectors: Vectors
    tags: np.ndarray  # bool, photos by concepts
    concepts: tuple[str, ...]
    hashes: tuple[str, ...]  # of each photo's content: breaks ties, so file order never matters
    seed: int
    cache: VectorCache | None = None  # where to keep the vectors of the concepts' names
    # The `Answer`s behind `tags`, as int8. None means that every False there is a NO.
    answers: np.ndarray | None = None
    # A sample of all the photos, labelled or not, for an annotator that `reads_collection`.
    collection: Vectors = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)  # of nested concepts: `animal|cat`

    @classmethod
    def of(
        cls,
        vectors: Vectors,
        labels: Labels,
        hashes: tuple[str, ...],
        seed: int,
        cache: VectorCache | None = None,
        only_given: bool = False,
    ) -> Self:
        """Take every concept of the labels, or with `only_given` those that some photo has."""
        columns = np.flatnonzero((labels.yes.sum(axis=0) > 0) | (not only_given))
        concepts, answers = tuple(labels.concepts[column] for column in columns), None
        parts = blocks(len(labels), len(columns))
        if any((labels.take(rows).answers(columns) < Answer.NO).any() for rows in parts):
            answers = np.empty((len(labels), len(columns)), np.int8)
            for rows in parts:
                answers[rows] = labels.take(rows).answers(columns)
        pairs = zip(labels.concepts, labels.tree.path_names, strict=True)
        paths = {concept: path for concept, path in pairs if path != concept}
        tags = labels.yes[:, columns].toarray()
        return cls(vectors, tags, concepts, hashes, seed, cache, answers, paths=paths)

    def of_concepts(self, chosen: np.ndarray) -> Self:
        """Keep the concepts that a mask of bools chooses."""
        if chosen.all():
            return self
        return replace(
            self,
            tags=self.tags[:, chosen],
            concepts=tuple(compress(self.concepts, chosen)),
            answers=None if self.answers is None else self.answers[:, chosen],
        )

    def part(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        """Keep these photos and concepts, with their vectors in memory."""
        cells = np.ix_(rows, columns)
        return replace(
            self,
            vectors={descriptor: vectors[rows] for descriptor, vectors in self.vectors.items()},
            tags=self.tags[cells],
            concepts=tuple(self.concepts[column] for column in columns),
            hashes=tuple(self.hashes[row] for row in rows),
            answers=None if self.answers is None else self.answers[cells],
        )

    @cached_property
    def key(self) -> AnswerKey:
        """Return the answer key, whose unknown cells a fit leaves out.

        Where a few photos were given a concept and hardly any were denied it, that would leave
        nothing to tell them from. Such a concept's unknown cells count as absent keywords.
        """
        return self.key_of(slice(None), slice(None))

    def key_of(self, rows: np.ndarray | slice, columns: slice) -> AnswerKey:
        """Give some cells of `key`, without making the rest."""
        tags = self.tags[rows, columns]
        if self.answers is None:
            return AnswerKey.complete(tags)
        is_unknown = self.answers[rows, columns] == Answer.UNKNOWN
        return AnswerKey(tags, is_unknown & (self.answer_counts[columns] < len(self.tags)))

    @cached_property
    def tag_counts(self) -> np.ndarray:
        """Return the number of photos that have each concept."""
        return self.tags.sum(axis=0)

    @cached_property
    def answer_counts(self) -> np.ndarray:
        """Return the number of answers that `key` has for each concept."""
        photos, yeses = len(self.tags), self.tag_counts
        counts = np.full(len(yeses), photos)
        if self.answers is not None:
            for rows in blocks(photos, len(yeses)):
                counts -= (self.answers[rows] == Answer.UNKNOWN).sum(axis=0)
        is_lopsided = yeses > MOST_YESES_PER_NO * (counts - yeses)
        is_keyword = (yeses == counts) | (is_lopsided & (2 * counts < photos))
        return np.where(is_keyword, photos, counts)

    @cached_property
    def absent_shares(self) -> np.ndarray:
        """Return each concept's share of the key's negatives that had no tag, but no NO either."""
        if self.answers is None:
            return np.zeros(len(self.concepts))
        negatives = self.key.counts - self.tags.sum(axis=0)
        return (negatives - (self.answers == Answer.NO).sum(axis=0)) / np.maximum(negatives, 1)


@dataclass(frozen=True)
class Fit:
    concepts: tuple[str, ...]
    arrays: Arrays  # all that `predict` needs
    tuned: dict[str, float] = field(default_factory=dict)  # such as k and t
    validation: dict[str, float] = field(default_factory=dict)  # out-of-sample, on the training set
    details: dict[str, Any] = field(default_factory=dict)  # JSON, for the run's charts
    suspects: Suspects | None = None  # None without out-of-sample scores


class Annotator(Component):
    learns: ClassVar[bool] = True  # False if `fit` needs concepts but no training photos
    calibrated: ClassVar[bool] = False  # whether scores are probabilities
    tags_training: ClassVar[bool] = False  # whether a run's tags include the training photos'
    reads_collection: ClassVar[bool] = False  # whether `fit` needs `Training.collection`
    # With more training photos, `fit` gets vectors that are read as rows are asked for.
    most_photos_held: ClassVar[int | None] = None

    @abstractmethod
    def needs(self) -> tuple[Descriptor, ...]:
        """Return the descriptors whose vectors `fit` and `predict` read."""

    @abstractmethod
    def fit(self, training: Training, progress: Progress) -> Fit: ...

    @abstractmethod
    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        """Score and tag a batch of photos.

        A photo's result does not depend on the others in the batch.
        """

    def on(self, descriptor: Descriptor) -> Self:
        """Return the same method on this descriptor in place of its own, if it can take another."""
        takes = "descriptor" in type(self).model_fields
        return override(self, {"descriptor": descriptor}) if takes else self

    def hub_models(self) -> set[str]:
        return {name for descriptor in self.needs() for name in descriptor.hub_models()}

    def pending_downloads(self) -> dict[str, int]:
        wanted = (descriptor.pending_downloads() for descriptor in self.needs())
        return {name: size for downloads in wanted for name, size in downloads.items()}


class PaperAnnotator(Annotator):
    """One of the methods of Stanek, Maier and Kwasnicka (ImageCLEF 2010)."""

    yes_no: bool = Field(
        False,
        description="Score only yes or no, as the paper's submissions did. It lowers AP.",
    )

    def reported(self, scores: np.ndarray, decided: np.ndarray) -> np.ndarray:
        """Return the scores that are output and measured."""
        return (decided if self.yes_no else scores).astype(np.float32, copy=False)


def collection_sample(hashes: Sequence[str]) -> np.ndarray:
    """Choose the positions of the photos that stand for a collection, each content once.

    The lowest hashes are a random sample that ignores file names, and outlasts added photos.
    """
    return np.unique(np.array(hashes, "S"), return_index=True)[1][:COLLECTION_SAMPLE]
