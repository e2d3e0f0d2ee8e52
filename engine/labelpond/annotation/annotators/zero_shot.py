"""Tags from the concepts' names alone."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy.special import expit, logsumexp, softmax

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.pretrained import LOGIT_BIAS, LOGIT_SCALE
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond.progress import Progress

# SigLIP's log odds for a name that is absent, and how many real names that figure counts for.
ABSENT, ABSENT_NAMES = -12.2, 4
SLOPE = 0.5  # of the score's log odds, per unit of lead
# A tag needs this lead where nothing is known of the collection, and in models before 0.3.0.
USUAL_CUT = 7
# These were fitted on the training photos of Corel-5k and MIRFLICKR, and on 100 of PASCAL VOC.
BELOW_BEST = 4.25  # how far a concept's cut lies under the lead of its best photos
BEST_SOFTNESS = 1.5
CUT_IF_FLAT = 8  # the least cut of a concept whose photos do not stand out at all
COMMON_LEAD, BY_COMMONNESS = 3, 0.5
RIVALRY = 0.3  # how much a cut rises with the lead of the photo's best names
USUAL_RIVAL, WEAKEST_RIVAL, RIVAL_SOFTNESS = 8, 4, 2
FEWEST_PHOTOS = 20  # a smaller collection says too little about a concept's share


class ZeroShot(Annotator):
    """How much better "a photo of NAME" matches than the other names: some photos suit any text."""

    kind = "zero-shot"
    learns = False
    reads_collection = True

    descriptor: Annotated[Descriptor, DESCRIPTORS] = Field(
        DESCRIPTORS["siglip"], description="The network that matches photos with texts."
    )
    concepts: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        (), description="The names, separated by commas. Leave empty for the dataset's."
    )
    threshold: float = Field(0.5, ge=0.001, le=0.999, description="The score that a tag needs.")

    def needs(self) -> tuple[Descriptor, ...]:
        return (self.descriptor,)

    def on(self, descriptor: Descriptor) -> Self:
        return super().on(descriptor) if descriptor.reads_texts else self

    def fit(self, training: Training, progress: Progress) -> Fit:
        concepts = _distinct(self.concepts or training.concepts)
        if not concepts:
            raise InputError(
                "Zero-shot tagging needs the concepts' names: list them in `concepts`."
            )
        texts = embed_concepts(concepts, self.descriptor, progress, training.cache)
        photos = training.collection.get(self.descriptor, ())
        if len(photos) < FEWEST_PHOTOS:
            return Fit(concepts, {"texts": texts})
        return Fit(concepts, {"texts": texts, "cuts": _cuts(_leads(np.asarray(photos), texts))})

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        leads = _leads(vectors[self.descriptor], fit.arrays["texts"])
        cuts = USUAL_CUT
        if "cuts" in fit.arrays:
            cuts = fit.arrays["cuts"] + RIVALRY * (_rival(leads) - USUAL_RIVAL)
        scores = expit(SLOPE * (leads - cuts)).astype(np.float32)
        return Prediction(fit.concepts, scores, scores >= self.threshold)


def _leads(photos: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Give each name's log odds less the mean of the other names', photos by concepts."""
    odds = LOGIT_SCALE * photos @ texts.T.astype(np.float64) + LOGIT_BIAS
    others = odds.sum(axis=1, keepdims=True) - odds + ABSENT * ABSENT_NAMES
    return odds - others / (len(texts) - 1 + ABSENT_NAMES)


def _cuts(leads: np.ndarray) -> np.ndarray:
    """Place each concept's cut by how its leads lie in the collection.

    A broad word, such as "people", matches even its own photos weakly, so the cut follows the
    best matches down. It follows only as far as the top tenth stands out, or a word that is on no
    photo would be given to whichever come first. Where a fifth of the photos match well, the
    concept is common, and less evidence is needed.
    """
    median, top_fifth, top_tenth = np.quantile(leads, [0.5, 0.8, 0.9], axis=0)
    best = np.sum(softmax(leads / BEST_SOFTNESS, axis=0) * leads, axis=0)
    cuts = np.maximum(best - BELOW_BEST, CUT_IF_FLAT - (top_tenth - median))
    return cuts - BY_COMMONNESS * np.maximum(top_fifth - COMMON_LEAD, 0)


def _rival(leads: np.ndarray) -> np.ndarray:
    """Give each photo's highest lead, softly, as a column. A grizzly also matches "polar bear"."""
    floored = np.pad(leads, ((0, 0), (0, 1)), constant_values=WEAKEST_RIVAL)
    return RIVAL_SOFTNESS * logsumexp(floored / RIVAL_SOFTNESS, axis=1, keepdims=True)


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return each name as it was first spelt."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(folded(name), name)
    return tuple(spellings.values())
