"""The estimator itself."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from labelpond.annotation import pipeline
from labelpond.annotation.annotators.base import Annotator, Training
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.model import Model
from labelpond.annotation.presets import PRESETS
from labelpond.errors import InputError
from labelpond.public.tagger.probabilities import PlattScaling
from labelpond.public.tagger.samples import are_photos, checked_vectors, described, hashes_of
from labelpond.public.tagger.targets import Targets, from_sklearn
from labelpond.settings import override

CALIBRATION_FOLDS = 3
LEAST_PROBABILITY = 1e-12


class Tagger:
    """A scikit-learn classifier that tags vectors or photos with any of Labelpond's annotators.

    Parameters
    ----------
    preset : str or Annotator
        The method, such as "best", "patsi-cedd" or "pda-cedd". Vectors replace its descriptors.
    settings : mapping, optional
        Changes to the preset, such as `{"k": 5}`.
    random_state : int
        The seed.

    Attributes
    ----------
    classes_ : array
        The concepts, one for each column of `predict_proba`.
    model_ : Model
        The fitted model, which has `save` and which `labelpond.annotate` can apply.

    Examples
    --------
    >>> import numpy as np
    >>> import labelpond
    >>> vectors = np.random.default_rng(0).normal(size=(200, 2))
    >>> tags = [["right"] * int(x > 0) + ["up"] * int(y > 0) for x, y in vectors]
    >>> tagger = labelpond.Tagger().fit(vectors, tags)
    >>> tagger.predict([[1, 1], [-1, 1], [-1, -1]])
    [['right', 'up'], ['up'], []]
    >>> tagger.predict_proba([[1, -1]]).round()
    array([[1., 0.]])
    """

    def __init__(
        self,
        preset: str | Annotator = "best",
        settings: Mapping[str, Any] | None = None,
        random_state: int = 0,
    ) -> None:
        self.preset, self.settings, self.random_state = preset, settings, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from vectors (photos by values), or from a list of paths, PIL images or pixels.

        `y` has a list of tags for each photo, or 0s and 1s (photos by concepts), or one class for
        each photo.
        """
        annotator = PRESETS.parse(self.preset)
        annotator = annotator if are_photos(X) else annotator.on(OWN)
        annotator = override(annotator, self.settings or {})
        vars(self).pop("n_features_in_", None)
        vectors, hashes = self._vectors(X, annotator)
        self._targets, tags = Targets.read(y)
        if len(tags) != len(hashes):
            raise ValueError(f"There are {len(hashes):,} samples, but labels for {len(tags):,}.")
        self.classes_ = self._targets.classes
        concepts = tuple(map(str, self.classes_))
        training = Training(vectors, tags, concepts, hashes, self.random_state or 0)
        self.model_ = pipeline.fit(annotator, training)
        self._scaling = None if annotator.calibrated else _calibrate(annotator, training)
        if OWN in vectors:
            self.n_features_in_ = vectors[OWN].shape[1]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities, photos by `classes_`. For single classes, rows sum to one."""
        return self._predict(X)[0]

    def predict(self, X: Any) -> Any:
        """Return the tags in the form that `fit` was given them."""
        _, decided = self._predict(X)
        return self._targets.written(decided)

    def score(self, X: Any, y: Any) -> float:
        """Return the share of photos whose tags are all right, as scikit-learn's classifiers do."""
        return float((self._predict(X)[1] == self._targets.tags_in(y)).all(axis=1).mean())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("preset", "settings", "random_state")}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"Tagger has no parameter {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = Tagger().get_params()
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(usual[k]))
        return f"Tagger({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags(
            "classifier", TargetTags(True), classifier_tags=ClassifierTags(multi_label=True)
        )

    def _vectors(self, X: Any, annotator: Annotator) -> tuple[Vectors, tuple[str, ...]]:
        needs = annotator.needs()
        if are_photos(X):
            return described(X, needs)
        vectors = checked_vectors(X)
        if set(needs) - {OWN}:
            raise InputError("This preset or model takes photos, not vectors.")
        if (width := vectors.shape[1]) != getattr(self, "n_features_in_", width):
            expected = f"Tagger is expecting {self.n_features_in_} features as input."
            raise ValueError(f"X has {width} features, but {expected}")
        return {OWN: vectors}, hashes_of(vectors)

    def _predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities and the decisions, both photos by classes."""
        if not hasattr(self, "model_"):
            raise from_sklearn("NotFittedError", ValueError)("Call `fit` on this Tagger first.")
        vectors, _ = self._vectors(X, self.model_.annotator)
        scores, decided = _all_columns(self.model_, vectors, tuple(map(str, self.classes_)))
        chances = self._scaling.apply(scores) if self._scaling else scores
        chances = np.nan_to_num(chances).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        if self._targets.form != "classes":
            return chances, decided
        likeliest = chances.argmax(axis=1)[:, None] == np.arange(chances.shape[1])
        return chances / chances.sum(axis=1, keepdims=True), likeliest


def _all_columns(
    model: Model, vectors: Vectors, concepts: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Return scores and decisions. A concept that no training photo had gets NaN and False."""
    prediction = model.predict(vectors)
    places = {concept: column for column, concept in enumerate(concepts)}
    columns = [places[concept] for concept in prediction.concepts]
    scores = np.full((len(prediction.scores), len(concepts)), np.nan)
    decided = np.zeros(scores.shape, bool)
    scores[:, columns], decided[:, columns] = prediction.scores, prediction.decided
    return scores, decided


def _calibrate(annotator: Annotator, training: Training) -> PlattScaling:
    """Scale the scores that each training photo gets from a fit without it and its copies."""
    contents = np.unique(training.hashes, return_inverse=True)[1]
    folds, scores = contents % CALIBRATION_FOLDS, np.full(training.tags.shape, np.nan)
    for fold in np.unique(folds):
        held_out, kept = folds == fold, np.flatnonzero(folds != fold)
        if len(set(contents[kept])) > 1 and training.tags[kept].any():
            rest = replace(
                training,
                vectors={each: rows[kept] for each, rows in training.vectors.items()},
                tags=training.tags[kept],
                hashes=tuple(training.hashes[row] for row in kept),
            )
            others = {each: rows[held_out] for each, rows in training.vectors.items()}
            scores[held_out], _ = _all_columns(pipeline.fit(annotator, rest), others, rest.concepts)
    lowest = np.nan_to_num(np.fmin.reduce(scores, axis=0))
    return PlattScaling.fit(np.where(np.isnan(scores), lowest, scores), training.tags)
