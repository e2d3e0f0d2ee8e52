"""Penalised discriminant analysis, one concept against all (Hastie, Buja and Tibshirani, 1995)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from labelpond.annotation.annotators.base import Fit, PaperAnnotator, Training
from labelpond.annotation.annotators.concept_groups import concept_groups
from labelpond.annotation.annotators.galleries import gallery_title, illustrate
from labelpond.annotation.annotators.logistic import as_probabilities
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.refinement import Curve, Objective
from labelpond.annotation.annotators.thresholds import best_cuts
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.prediction import Prediction
from labelpond.progress import Progress

PENALTIES = np.logspace(-3, 2, 11).round(6)
ROWS_AT_ONCE = 4096


class Discriminants:
    """With two classes, PDA's direction is that of ridge regression on the class indicator.

    So one eigendecomposition serves every concept and every penalty.
    """

    def __init__(self, vectors: np.ndarray, tags: np.ndarray) -> None:
        self.centre, self.prevalence = vectors.mean(axis=0, dtype=np.float64), tags.mean(axis=0)
        if len(vectors) < vectors.shape[1]:  # the photos' inner products are the smaller matrix
            centred = vectors - self.centre
            self.values, basis = np.linalg.eigh(centred @ centred.T)
            self.left, self.right = centred.T @ basis, basis.T @ (tags - self.prevalence)
        else:
            scatter = sum(part.T @ part for part, _ in self._blocks(vectors, tags))
            self.values, self.left = np.linalg.eigh(scatter)
            self.right = self.left.T @ sum(a.T @ b for a, b in self._blocks(vectors, tags))
        self.unit = self.values.sum() / vectors.shape[1] or 1

    def solve(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Return weights and intercepts.

        The penalty is in units of the dimensions' mean variance.
        """
        weights = self.left @ (self.right / (self.values + penalty * self.unit)[:, None])
        return weights, self.prevalence - self.centre @ weights

    def _blocks(self, vectors: np.ndarray, tags: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            yield vectors[rows] - self.centre, tags[rows] - self.prevalence


class GroupedDiscriminants:
    """Each group of concepts is fitted on the photos that were asked about it."""

    def __init__(self, vectors: np.ndarray, key: AnswerKey) -> None:
        self.shape = (vectors.shape[1], key.tags.shape[1])
        self.parts = []
        for group in concept_groups(key):
            own = key[group.rows][:, group.columns]
            # At its concept's mean, an unknown cell pulls the direction neither way.
            neutral = own.tags.sum(axis=0) / own.counts
            tags = own.tags if own.is_complete else np.where(own.unknown, neutral, own.tags)
            self.parts.append((group.columns, Discriminants(vectors[group.rows], tags)))

    def solve(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        weights, intercepts = np.zeros(self.shape), np.zeros(self.shape[1])
        for columns, part in self.parts:
            weights[:, columns], intercepts[columns] = part.solve(penalty)
        return weights, intercepts


class Pda(PaperAnnotator):
    """Cross-validation chooses one penalty, and each concept's threshold."""

    kind = "pda"

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        DESCRIPTORS["cedd"], description="What the concepts are told apart by."
    )
    penalty: float | None = Field(
        None,
        ge=1e-6,
        le=1e4,
        description="Added to each dimension's variance, relative to their mean. "
        "Leave empty to tune it.",
    )
    objective: Objective = Field(
        "f_macro", description="What the penalty is tuned for: F, as in the paper, or AP."
    )
    folds: int = Field(4, ge=2, le=20, description="The folds of the cross-validation.")

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        ordered = OrderedPhotos.of(training)
        vectors, key = training.vectors[self.descriptor][ordered.order], ordered.key
        curve, scores = self._cross_validate(vectors, key, ordered.folds(self.folds), progress)
        cuts = best_cuts(key.unknown_last(scores), key.tags)
        weights, intercepts = GroupedDiscriminants(vectors, key).solve(curve.best)
        rule = {"weights": weights, "intercepts": intercepts, "cuts": cuts}
        probabilities = as_probabilities(scores, key)
        return Fit(
            training.concepts,
            arrays={"vectors": vectors, "order": ordered.order, **rule},
            tuned={"penalty": curve.best},
            validation=key.headline(self.reported(scores, scores >= cuts), scores >= cuts),
            details={"curve": curve.as_json()},
            suspects=ordered.suspects(
                np.arange(len(vectors)), probabilities, vectors, DISTANCES["l2"]
            ),
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        queries, distance = vectors[self.descriptor], DISTANCES["l2"]
        scores = _scores(queries, fit.arrays["weights"], fit.arrays["intercepts"])
        decided = scores >= fit.arrays["cuts"]
        title = gallery_title(self.descriptor, distance)
        gallery = illustrate(title, queries, fit.arrays, distance)
        return Prediction(fit.concepts, self.reported(scores, decided), decided, (gallery,))

    def _cross_validate(
        self, vectors: np.ndarray, key: AnswerKey, folds: np.ndarray, progress: Progress
    ) -> tuple[Curve, np.ndarray]:
        """Return each penalty's quality, and the best one's out-of-sample scores."""
        held_out = [folds == fold for fold in np.unique(folds)]
        solvers = []
        for held in held_out:
            solvers.append(GroupedDiscriminants(vectors[~held], key[~held]))
            progress(0.5 * len(solvers) / len(held_out))

        def out_of_sample(penalty: float) -> np.ndarray:
            scores = np.empty(key.tags.shape, np.float32, order="F")
            for held, solver in zip(held_out, solvers, strict=True):
                scores[held] = _scores(vectors[held], *solver.solve(penalty))
            return scores

        penalties, quality = np.array([self.penalty]) if self.penalty else PENALTIES, []
        for penalty in penalties:
            quality.append(self._quality(out_of_sample(penalty), key))
            progress(0.5 + 0.4 * len(quality) / len(penalties))
        curve = Curve("penalty", penalties, np.array(quality), self.objective)
        return curve, out_of_sample(curve.best)

    def _quality(self, scores: np.ndarray, key: AnswerKey) -> float:
        if self.objective == "map":
            return key.mean_ap(scores)
        return key.macro_f(scores >= best_cuts(key.unknown_last(scores), key.tags))


def _scores(vectors: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    return (vectors @ weights + intercepts).astype(np.float32)
