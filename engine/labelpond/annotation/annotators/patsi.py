"""PATSI, photo annotation through similar images (Stanek, Maier and Kwasnicka, 2010)."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from labelpond.annotation.annotators.base import Fit, PaperAnnotator, Training
from labelpond.annotation.annotators.galleries import gallery_title
from labelpond.annotation.annotators.logistic import as_probabilities
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.refinement import (
    Objective,
    coarse_ks,
    coarse_ts,
    refine,
    refine_k,
)
from labelpond.annotation.annotators.voting import (
    NeighbourVoting,
    Transfer,
    first_step,
    vote_weights,
)
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.neighbours import nearest
from labelpond.annotation.prediction import Gallery, Prediction
from labelpond.annotation.suspects import Suspects, find_suspects
from labelpond.arrays import Arrays
from labelpond.progress import Progress, between

GALLERY_SIZE = 50


@dataclass(frozen=True)
class Tuning:
    """What tagging some training photos from all the others showed."""

    k: int
    t: float
    arrays: Arrays  # of this descriptor and distance alone
    scores: np.ndarray  # of the photos left out, with this k
    neighbours: np.ndarray  # theirs, as training rows
    details: dict[str, Any]

    @property
    def decided(self) -> np.ndarray:
        return self.scores >= np.float32(self.t)

    def suspects(self, scores: np.ndarray, ordered: OrderedPhotos, places: np.ndarray) -> Suspects:
        probabilities = as_probabilities(scores, ordered.key[places])
        rows, key = ordered.order[places], ordered.training.key
        return find_suspects(probabilities, rows, key, self.neighbours.__getitem__)


class Voter(PaperAnnotator):
    """The settings that PATSI and multi-PATSI share."""

    transfer: Transfer = Field(
        "rank",
        description="A neighbour's vote: 1/rank as in the paper, always 1, or less with distance.",
    )
    objective: Objective = Field(
        "f_macro", description="What k is tuned for: the F-measure, as in the paper, or AP."
    )
    max_k: int = Field(100, ge=1, le=500, description="The highest k that tuning tries.")
    tuning_photos: int = Field(
        10_000,
        ge=100,
        le=500_000,
        description="The most training photos that tuning leaves out in turn; all can vote.",
    )


class Patsi(Voter):
    """A photo's k nearest training photos vote for their tags; a sum of t or more decides."""

    kind = "patsi"

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        DESCRIPTORS["cedd"], description="What is compared between photos."
    )
    distance: Annotated[Distance, DISTANCES] = Field(
        DISTANCES["l2"], description="How unlike two photos' vectors are."
    )
    k: int | None = Field(
        None, ge=1, le=500, description="How many neighbours vote. Leave empty to tune it."
    )
    t: float | None = Field(
        None, ge=0.001, le=500, description="The votes that a tag needs. Leave empty to tune it."
    )

    @model_validator(mode="after")
    def _check_distance(self) -> Self:
        self.distance.on(self.descriptor)  # refuses a descriptor that it cannot measure
        return self

    @property
    def title(self) -> str:
        return gallery_title(self.descriptor, self.distance)

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        ordered = OrderedPhotos.of(training)
        places = ordered.sample(self.tuning_photos)
        tuning = self.tune(ordered, places, progress)
        scores = self.reported(tuning.scores, tuning.decided)
        return Fit(
            training.concepts,
            arrays={**tuning.arrays, **ordered.voter_arrays},
            tuned={"k": tuning.k, "t": tuning.t},
            validation=ordered.key[places].headline(scores, tuning.decided),
            details=tuning.details,
            suspects=tuning.suspects(tuning.scores, ordered, places),
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        k, arrays, distance = int(fit.tuned["k"]), fit.arrays, self.distance.on(self.descriptor)
        found = nearest(vectors[self.descriptor], arrays["vectors"], distance, k)
        weights = vote_weights(self.transfer, found.distances, arrays["step"].item())
        scores = NeighbourVoting.of(found.rows, weights, arrays).scores(k, len(fit.concepts))
        decided = scores >= np.float32(fit.tuned["t"])
        rows, weights = arrays["order"][found.rows], weights.astype(np.float32)
        gallery = Gallery(self.title, rows, found.distances, weights).first(GALLERY_SIZE)
        return Prediction(fit.concepts, self.reported(scores, decided), decided, (gallery,))

    def tune(self, ordered: OrderedPhotos, places: np.ndarray, progress: Progress) -> Tuning:
        """Tune k and t.

        Neighbours are found once, since the scores for every k are a running sum of votes.
        """
        vectors, key = ordered.training.vectors[self.descriptor][ordered.order], ordered.key[places]
        distance, count = self.distance.on(self.descriptor), self.k or self.max_k
        found = ordered.neighbours(places, vectors, distance, count, between(progress, 0, 0.8))
        step = first_step(found.distances)
        weights = vote_weights(self.transfer, found.distances, step)
        voting = NeighbourVoting.of(found.rows, weights, ordered.voter_arrays)
        k, t, details = self._search(voting, key, between(progress, 0.8, 1))
        return Tuning(
            min(self.k or k, len(vectors)),
            t,
            {"vectors": vectors, "step": np.array([step])},
            voting.scores(k, key.tags.shape[1]),
            ordered.order[found.rows],
            details,
        )

    def _search(
        self, voting: NeighbourVoting, key: AnswerKey, progress: Progress
    ) -> tuple[int, float, dict[str, Any]]:
        weights = voting.votes.weights
        ks = np.array([weights.shape[1]]) if self.k else coarse_ks(weights.shape[1])
        lowest, highest = weights.min(), weights.sum(axis=1).max()
        ts = np.array([self.t]) if self.t else coarse_ts(lowest, highest)
        mean_f, details, k = partial(voting.mean_f, key), {}, None
        if self.objective == "map":
            curve = refine_k(partial(voting.mean_ap, key), ks, between(progress, 0, 0.8))
            ks, k, details = curve.values, int(curve.best), {"curve": curve.as_json()}
            progress = between(progress, 0.8, 1)
        surface = refine(mean_f, ks, ts, progress, k)
        row, column = surface.peak
        details["surface"] = surface.as_json()
        return int(surface.ks[row]), float(surface.ts[column]), details
