"""A finished annotation run's files, lined up with the labels that it was scored on."""

from functools import cached_property

import numpy as np
from django.http import Http404
from django.urls import reverse

from labelpond.annotation.labels import Split
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import load_arrays
from labelpond_web.jobs.store import path_of
from labelpond_web.results.models import AnnotationResult
from labelpond_web.runs.models import Run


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

    @cached_property
    def label_rows(self) -> np.ndarray:
        return self.known.rows_of(self.photo_ids)

    @cached_property
    def test_rows(self) -> np.ndarray:
        return np.flatnonzero(self.known.labels.split[self.label_rows] == Split.TEST)

    def truth(self, column: int) -> np.ndarray:
        """Whether each of the `test_rows` has this concept."""
        labels, concept = self.known.labels, self.prediction.concepts[column]
        if concept not in labels.concepts:
            return np.zeros(len(self.test_rows), bool)
        return labels.tags[self.label_rows[self.test_rows], labels.concepts.index(concept)]

    def true_tags(self, row: int) -> list[str] | None:
        """None for an unlabelled photo."""
        labels, label_row = self.known.labels, self.label_rows[row]
        return None if labels.split[label_row] == Split.UNLABELLED else labels.tags_of(label_row)

    def given_tags(self, row: int) -> list[str]:
        """The likeliest first."""
        columns = np.flatnonzero(self.prediction.decided[row])
        ranked = columns[np.argsort(-self.prediction.scores[row, columns], kind="stable")]
        return [self.prediction.concepts[column] for column in ranked]

    def badges(self, row: int) -> list[tuple[str, str]]:
        """The given tags, marked right or wrong where the truth is known."""
        truth = self.true_tags(row)
        if truth is None:
            return [(tag, "") for tag in self.given_tags(row)]
        return [
            (f"✓ {tag}", "good") if tag in truth else (f"✗ {tag}", "error")
            for tag in self.given_tags(row)
        ]

    def concept_url(self, column: int) -> str:
        return reverse("concept", args=[self.run.pk, column])

    def photo_url(self, row: int) -> str:
        return reverse("tagged-photo", args=[self.run.pk, self.photo_ids[row]])
