"""PDA with a Gaussian kernel on fused descriptors, backed by neighbours and the concepts' names."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from labelpond.annotation.annotators.base import Annotator, Fit, Training
from labelpond.annotation.annotators.captions import embed_concepts, text_reader
from labelpond.annotation.annotators.galleries import as_illustration
from labelpond.annotation.annotators.kernel import ridge
from labelpond.annotation.annotators.kernel.calibration import Opinions
from labelpond.annotation.annotators.kernel.fusion import Fusion
from labelpond.annotation.annotators.kernel.names import learn_names, name_evidence
from labelpond.annotation.annotators.kernel.regression import Hyperparameters, Kernel
from labelpond.annotation.annotators.kernel.validation import Validation, validate
from labelpond.annotation.annotators.kernel.votes import VOTERS, agreeing_votes
from labelpond.annotation.annotators.logistic import base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.thresholds import expected_f_cuts, precision_cut
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.neighbours import nearest
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import Arrays, prefixed, within
from labelpond.progress import Progress, between
from labelpond.settings import override

FUSION_PHOTOS = 2000
NAMING_PHOTOS = 20_000


class KernelPda(Annotator):
    """All tuning and calibration rest on leave-one-out values, which cost no extra fit."""

    kind = "kernel-pda"
    calibrated = True

    descriptors: tuple[Annotated[Descriptor, DESCRIPTORS], ...] = Field(
        (DESCRIPTORS["dinov2"], DESCRIPTORS["siglip"]),
        min_length=1,
        max_length=50,
        description="What is fused, separated by commas.",
    )
    weights: tuple[Annotated[float, Field(ge=0.001, le=1000)], ...] = Field(
        (), description="One for each descriptor, separated by commas. Leave empty for equal ones."
    )
    names: bool = Field(
        True, description="Start from what the concepts' names say, if a descriptor reads texts."
    )
    precision: float | None = Field(
        None,
        ge=0.05,
        le=0.999,
        description="The share of tags that should be right. Leave empty for the best F.",
    )
    kernel: Kernel = Kernel()

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if len(self.weights) not in (0, len(self.descriptors)):
            raise ValueError("Give as many weights as descriptors, or leave weights empty")
        return self

    def needs(self) -> tuple[Descriptor, ...]:
        return tuple(dict.fromkeys(self.descriptors))

    def on(self, descriptor: Descriptor) -> Self:
        return override(self, {"descriptors": (descriptor,), "weights": ()})

    def fit(self, training: Training, progress: Progress) -> Fit:
        ordered, vectors = OrderedPhotos.of(training), training.vectors
        arrays = self._learn_inputs(ordered, between(progress, 0, 0.25))
        fused = self._fusion(vectors).apply(arrays, ordered.order, between(progress, 0.25, 0.3))
        names = self._names(arrays, vectors, len(fused))[ordered.order]
        solution = self.kernel.solve(ordered, fused, names, between(progress, 0.3, 0.85))
        judged = validate(ordered, fused, solution.held_out, names, between(progress, 0.85, 1))
        cuts = self._cuts(judged)
        arrays |= {"vectors": fused, "landmarks": solution.landmarks, "weights": solution.weights}
        arrays |= {"calibration": judged.coefficients, "cuts": cuts, **ordered.voter_arrays}
        arrays["completeness"] = judged.completeness
        return Fit(
            training.concepts,
            arrays,
            tuned=solution.choice._asdict(),
            validation=judged.key.headline(judged.probabilities, judged.probabilities >= cuts),
            suspects=judged.suspects,
        )

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        arrays, count = fit.arrays, len(vectors[self.descriptors[0]])
        fused, known = self._fusion(vectors).apply(arrays, np.arange(count)), arrays["vectors"]
        anchors, choice = known[arrays["landmarks"]], Hyperparameters(**fit.tuned)
        values = ridge.regress(fused, anchors, arrays["weights"], choice.sharpness)
        names = self._names(arrays, vectors, count)
        values += choice.baseline(arrays["odds"], names)
        found = nearest(fused, known, DISTANCES["cosine"], min(VOTERS, len(known)))
        opinions = Opinions(values, agreeing_votes(values, found, arrays), names, arrays["odds"])
        completeness = arrays.get("completeness", np.ones(1))  # absent before release 0.3.0
        scores = opinions.completed(completeness).probabilities(arrays["calibration"])
        gallery = as_illustration(self._title, found, arrays["order"])
        return Prediction(fit.concepts, scores, scores >= arrays["cuts"], (gallery,))

    @property
    def _title(self) -> str:
        names = [DESCRIPTORS.name_of(descriptor) for descriptor in self.needs()]
        return (" and ".join(names) if len(names) < 3 else f"{len(names)} descriptors") + ", cosine"

    def _fusion(self, vectors: Vectors) -> Fusion:
        return Fusion.of(vectors, self.descriptors, self.weights or [1] * len(self.descriptors))

    def _learn_inputs(self, ordered: OrderedPhotos, progress: Progress) -> dict[str, np.ndarray]:
        training = ordered.training
        arrays = self._fusion(training.vectors).learn(ordered.order[ordered.sample(FUSION_PHOTOS)])
        if self.names and (reader := text_reader(self.descriptors)):
            rows = ordered.order[ordered.sample(NAMING_PHOTOS)]
            texts = embed_concepts(training.concepts, reader, progress, training.cache)
            rule = learn_names(training.vectors[reader][rows], training.key[rows], texts)
            arrays |= prefixed("names", rule)
        return arrays | {"odds": base_odds(training.key)}

    def _cuts(self, judged: Validation) -> np.ndarray:
        if not self.precision:
            return expected_f_cuts(judged.probabilities)
        probabilities, hits = judged.key.sunk(judged.probabilities), judged.key.tags
        cut = precision_cut(probabilities, hits / judged.completeness, self.precision)
        return np.full(hits.shape[1], cut)

    def _names(self, arrays: Arrays, vectors: Vectors, count: int) -> np.ndarray:
        if (rule := within("names", arrays)) and (reader := text_reader(self.descriptors)):
            return name_evidence(rule, vectors[reader])
        return np.zeros((count, len(arrays["odds"])), np.float32)
