"""PDA with a Gaussian kernel on fused descriptors, backed by neighbours and the concepts' names."""

import numpy as np
from pydantic import Field

from labelpond.annotation.annotators.base import Fit, Training
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.annotators.galleries import as_illustration
from labelpond.annotation.annotators.kernel import ridge
from labelpond.annotation.annotators.kernel.calibration import Predictors
from labelpond.annotation.annotators.kernel.core import CORE_PHOTOS, Core
from labelpond.annotation.annotators.kernel.extension import extend
from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.annotators.kernel.names import NAMING_PHOTOS, learn_names, name_evidence
from labelpond.annotation.annotators.kernel.regression import Hyperparameters, Kernel
from labelpond.annotation.annotators.kernel.validation import Validation, validate
from labelpond.annotation.annotators.kernel.votes import VOTERS, agreeing_votes
from labelpond.annotation.annotators.logistic import base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.thresholds import expected_f_cuts, precision_cut
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.neighbours import nearest
from labelpond.annotation.prediction import Prediction
from labelpond.arrays import Arrays, prefixed, within
from labelpond.progress import Progress, between

FUSION_PHOTOS = 2000


class KernelPda(FusingAnnotator):
    """All tuning and calibration rest on leave-one-out values, which cost no extra fit."""

    kind = "kernel-pda"
    calibrated = True
    most_photos_held = CORE_PHOTOS

    precision: float | None = Field(
        None,
        ge=0.05,
        le=0.999,
        description="The share of tags that should be right. Leave empty for the best F.",
    )
    kernel: Kernel = Kernel()

    def fit(self, training: Training, progress: Progress) -> Fit:
        if (core := Core.of(training)) is None:
            return self._fit_whole(training, progress)
        fit = self._fit_whole(training.part(core.rows, core.columns), between(progress, 0, 0.5))
        return extend(self, fit, core, training, between(progress, 0.5, 1))

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        arrays, count = fit.arrays, len(vectors[self.descriptors[0]])
        fused, known = self.fusion(vectors).apply(arrays, np.arange(count)), arrays["vectors"]
        anchors, choice = known[arrays["landmarks"]], Hyperparameters(**fit.tuned)
        values = ridge.regress(fused, anchors, arrays["weights"], choice.sharpness)
        names = self._names(arrays, vectors, count)
        values += choice.baseline(arrays["odds"], names)
        found = nearest(fused, known, DISTANCES["cosine"], min(VOTERS, len(known)))
        votes = agreeing_votes(values, found, arrays)
        predictors = Predictors(values, votes, names, arrays["odds"])
        completeness = arrays.get("completeness", np.ones(1))  # absent before release 0.3.0
        scores = predictors.completed(completeness).probabilities(arrays["calibration"])
        gallery = as_illustration(self.gallery_title, found, arrays["order"])
        return Prediction(fit.concepts, scores, scores >= arrays["cuts"], (gallery,))

    def _fit_whole(self, training: Training, progress: Progress) -> Fit:
        ordered, vectors = OrderedPhotos.of(training), training.vectors
        arrays = self._learn_inputs(ordered, between(progress, 0, 0.25))
        fused = self.fusion(vectors).apply(arrays, ordered.order, between(progress, 0.25, 0.3))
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

    def _learn_inputs(self, ordered: OrderedPhotos, progress: Progress) -> dict[str, np.ndarray]:
        training = ordered.training
        arrays = self.fusion(training.vectors).learn(ordered.order[ordered.sample(FUSION_PHOTOS)])
        if reader := self.name_reader:
            rows = ordered.order[ordered.sample(NAMING_PHOTOS)]
            texts = embed_concepts(training.concepts, reader, progress, training.cache)
            rule = learn_names(training.vectors[reader][rows], training.key[rows], texts)
            arrays |= prefixed("names", rule)
        return arrays | {"odds": base_odds(training.key)}

    def _cuts(self, judged: Validation) -> np.ndarray:
        if not self.precision:
            return expected_f_cuts(judged.probabilities)
        probabilities, hits = judged.key.unknown_last(judged.probabilities), judged.key.tags
        cut = precision_cut(probabilities, hits / judged.completeness, self.precision)
        return np.full(hits.shape[1], cut)

    def _names(self, arrays: Arrays, vectors: Vectors, count: int) -> np.ndarray:
        if (rule := within("names", arrays)) and (reader := self.name_reader):
            return name_evidence(rule, vectors[reader])
        return np.zeros((count, len(arrays["odds"])), np.float32)
