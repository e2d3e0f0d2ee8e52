"""A finished annotation run's files, lined up with the labels that it was scored on."""

from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np
from django.http import Http404
from django.urls import reverse
from scipy import sparse

from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.metrics.answer_key import AnswerKey, answer_blocks, answers_for
from labelpond.annotation.model import Model
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.spelling import folded
from labelpond.arrays import load_arrays
from labelpond.registry import UnknownKind
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.jobs.store import path_of
from labelpond_web.results.models import AnnotationResult
from labelpond_web.runs.models import Run

MARKS = {True: ("✓ ", "good"), False: ("✗ ", "error"), None: ("", "")}


class Tagging:
    """A "row" is a tagged photo's place in the prediction, and a "column" a concept's."""

    def __init__(self, run: Run) -> None:
        result = AnnotationResult.objects.filter(run=run).first()
        if result is None:
            raise Http404
        self.run, self.result = run, result
        self.prediction = Prediction.load(path_of(result.prediction))
        ids, _ = load_arrays(path_of(result.photos))
        self.photo_ids, self.training_ids = ids["tagged"], ids["training"]
        self.known = run.version.photo_labels
        self.label_rows, self.test_rows = _lined_up(result.photos, self.known)

    @cached_property
    def model(self) -> Model | None:
        """Return the model, or None for imported predictions or a removed plug-in."""
        if key := self.run.predicting_model:
            with suppress(UnknownKind):
                return Model.load(path_of(key))
        return None

    @property
    def has_suspects(self) -> bool:
        return bool(self.run.model and self.model and self.model.fit.suspects is not None)

    @cached_property
    def training_labels(self) -> PhotoLabels:
        """Return the labels of `training_ids`, which an applied model brings from elsewhere."""
        return (self.run.training_version or self.run.version).photo_labels

    @property
    def given_counts(self) -> list[int]:
        """Return how many photos were given each concept."""
        return _given_counts(self.result.prediction)

    def mistakes(self, concepts: tuple[str, ...]) -> np.ndarray:
        """Count, for each row, how many of these concepts were given wrongly or missed."""
        return _mistakes(self.result.prediction, self.result.photos, self.known, concepts)

    def answer_key(self, concepts: tuple[str, ...], rows: np.ndarray) -> AnswerKey:
        """Give what these rows were scored against, for the named concepts."""
        labels = self.known.impartial_labels.take(self.label_rows[rows])
        return AnswerKey.of(answers_for(concepts, labels))

    def answers(self, row: int) -> dict[str, bool]:
        """Say for each concept that has a yes or a no whether the photo has it."""
        answers = self.known.labels.take(self.label_rows[[row]]).answers()[0].tolist()
        pairs = zip(self._labelled_concepts, answers, strict=True)
        return {concept: answer == Answer.YES for concept, answer in pairs if answer >= Answer.NO}

    def true_tags(self, row: int) -> list[str] | None:
        """Return a photo's true tags, or None if it is unlabelled."""
        labels, label_row = self.known.labels, self.label_rows[row]
        if labels.split[label_row] == Split.UNLABELLED:
            return None
        return [self._labelled_concepts[c] for c in np.sort(labels.yes[[label_row]].indices)]

    def given_tags(self, row: int) -> list[str]:
        """Return the tags that a photo was given, the likeliest first."""
        return self.prediction.tags_of(row)

    def badges(self, row: int) -> list[tuple[str, str]]:
        """Return the given tags, marked right or wrong where the truth is known."""
        answers = self.answers(row)
        marked = ((tag, *MARKS[answers.get(tag)]) for tag in self.given_tags(row))
        return [(mark + tag, style) for tag, mark, style in marked]

    def concept_url(self, column: int) -> str:
        return reverse("concept", args=[self.run.pk, column])

    def photo_url(self, row: int) -> str:
        return reverse("tagged-photo", args=[self.run.pk, self.photo_ids[row]])

    @cached_property
    def _labelled_concepts(self) -> list[str]:
        """Return the labels' concepts, spelled as the prediction spells them."""
        spellings = {folded(concept): concept for concept in self.prediction.concepts}
        return [spellings.get(folded(each), each) for each in self.known.labels.concepts]


# These go over every photo, so they are remembered: stored files and labels never change.
@lru_cache(maxsize=16)
def _lined_up(photos: str, known: PhotoLabels) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's place in the labels, and the rows that are test photos."""
    label_rows = known.rows_of(load_arrays(path_of(photos))[0]["tagged"])
    return label_rows, np.flatnonzero(known.labels.split[label_rows] == Split.TEST)


@lru_cache(maxsize=64)
def _given_counts(prediction: str) -> list[int]:
    parts = Prediction.load(path_of(prediction)).parts()
    counts = [part.decided.view(np.uint8).sum(axis=0, dtype=np.uint32) for part in parts]
    return np.sum(counts, axis=0).tolist()


@lru_cache(maxsize=16)
def _mistakes(
    prediction: str, photos: str, known: PhotoLabels, concepts: tuple[str, ...]
) -> np.ndarray:
    predicted = Prediction.load(path_of(prediction))
    truth = known.labels.take(_lined_up(photos, known)[0])
    decided = sparse.vstack([sparse.csr_array(part.decided) for part in predicted.parts()])
    given = Labels.from_tags(predicted.concepts, decided, truth.split)
    mistakes = np.zeros(len(truth), np.int64)
    pairs = zip(answer_blocks(concepts, truth), answer_blocks(concepts, given), strict=True)
    for (_, answers), (_, tags) in pairs:
        key = AnswerKey.of(answers)
        mistakes += np.count_nonzero(key.answered(tags == Answer.YES) != key.tags, axis=1)
    return mistakes


def can_tag_any_photo(tagging: Tagging) -> bool:
    return bool(tagging.model and all(each.is_computed for each in tagging.model.annotator.needs()))
