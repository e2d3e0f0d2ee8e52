"""Tags from the concepts' names alone."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.names import embed_concepts
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.pretrained import LOGIT_BIAS, LOGIT_SCALE
from labelpond.annotation.reading.sheet import folded
from labelpond.errors import InputError
from labelpond.progress import Progress

SIGLIP = DESCRIPTORS["siglip"]


class ZeroShot(Annotator):
    """SigLIP's match between a photo and "a photo of NAME"."""

    kind = "zero-shot"
    learns = False

    concepts: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        (), description="The names, separated by commas. Leave empty for the dataset's."
    )
    threshold: float = Field(0.3, ge=0.001, le=0.999, description="The score that a tag needs.")

    def needs(self) -> tuple[Descriptor, ...]:
        return (SIGLIP,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        concepts = _distinct(self.concepts or training.concepts)
        if not concepts:
            raise InputError(
                "Zero-shot tagging needs the concepts' names: list them in `concepts`."
            )
        return Fit(concepts, {"texts": embed_concepts(concepts, progress)})

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        odds = LOGIT_SCALE * vectors[SIGLIP] @ fit.arrays["texts"].T.astype(np.float64) + LOGIT_BIAS
        scores = expit(odds).astype(np.float32)
        return Prediction(fit.concepts, scores, scores >= self.threshold)


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    """Each name as it was first spelt."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(folded(name), name)
    return tuple(spellings.values())
