"""The baseline that does not look at the photo."""

from typing import Annotated

import numpy as np
from pydantic import Field

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.galleries import gallery_title, illustrate
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.prediction import Prediction
from labelpond.progress import Progress


class Frequency(Annotator):
    """Scores are the concepts' shares of the training photos, and the commonest are the tags."""

    kind = "frequency"
    calibrated = True

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        DESCRIPTORS["cedd"], description="Finds the neighbours that are shown. No score uses it."
    )
    tags: int | None = Field(
        None,
        ge=1,
        le=100,
        description="How many tags every photo gets. Leave empty for the training photos' mean.",
    )

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        order, key = OrderedPhotos.of(training).order, training.key
        shares = key.tags.sum(axis=0) / np.maximum(key.counts, 1)
        count = min(self.tags or max(1, round(shares.sum())), len(shares))
        given = np.zeros(len(shares), bool)
        given[np.argsort(-shares, kind="stable")[:count]] = True
        vectors = training.vectors[self.descriptor][order]
        return Fit(
            training.concepts,
            {
                "shares": shares.astype(np.float32),
                "given": given,
                "vectors": vectors,
                "order": order,
            },
            tuned={"tags": count},
            validation={
                "map": float(shares.mean()),  # the AP of a constant score is the prevalence
                "f_macro": key.macro_f(np.broadcast_to(given, key.tags.shape)),
            },
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        queries, distance = vectors[self.descriptor], DISTANCES["l2"]
        scores, decided = (np.tile(fit.arrays[n], (len(queries), 1)) for n in ("shares", "given"))
        title = gallery_title(self.descriptor, distance)
        gallery = illustrate(title, queries, fit.arrays, distance)
        return Prediction(fit.concepts, scores, decided, (gallery,))
