"""Tags from the concepts' names alone."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.pretrained import LOGIT_BIAS, LOGIT_SCALE
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond.progress import Progress

SIGLIP = DESCRIPTORS["siglip"]
# SigLIP's log odds for a name that is absent, and how many real names that figure counts for.
ABSENT, ABSENT_NAMES = -12.2, 4
# Fitted on Corel-5k's training photos: the slope, and the lead at which a tag has the best F.
SLOPE, EVEN_LEAD = 0.5, 7


class ZeroShot(Annotator):
    """How much better "a photo of NAME" matches than the other names: some photos suit any text."""

    kind = "zero-shot"
    learns = False

    concepts: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        (), description="The names, separated by commas. Leave empty for the dataset's."
    )
    threshold: float = Field(0.5, ge=0.001, le=0.999, description="The score that a tag needs.")

    def needs(self) -> tuple[Descriptor, ...]:
        return (SIGLIP,)

    def fit(self, training: Training, progress: Progress) -> Fit:
        concepts = _distinct(self.concepts or training.concepts)
        if not concepts:
            raise InputError(
                "Zero-shot tagging needs the concepts' names: list them in `concepts`."
            )
        return Fit(concepts, {"texts": embed_concepts(concepts, progress, training.cache)})

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        odds = LOGIT_SCALE * vectors[SIGLIP] @ fit.arrays["texts"].T.astype(np.float64) + LOGIT_BIAS
        others = odds.sum(axis=1, keepdims=True) - odds + ABSENT * ABSENT_NAMES
        lead = odds - others / (len(fit.concepts) - 1 + ABSENT_NAMES)
        scores = expit(SLOPE * (lead - EVEN_LEAD)).astype(np.float32)
        return Prediction(fit.concepts, scores, scores >= self.threshold)


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    """Each name as it was first spelt."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(folded(name), name)
    return tuple(spellings.values())
