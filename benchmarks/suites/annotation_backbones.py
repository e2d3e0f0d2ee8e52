"""Pairs of networks on Corel-5k, and logistic regression on the default pair's vectors.

Each pair is fitted by the preset `best`. The pair is chosen by its leave-one-out mAP on the
training photos, and only that one and the default are scored on the test photos. The peer is
one-against-all logistic regression from scikit-learn on both standardised vectors, with C chosen
for mAP by three-fold cross-validation on the training photos.
"""

import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks import corel
from benchmarks.harness import Check
from labelpond.annotation.labels import Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import fit
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.settings import override

BEST = PRESETS["best"]
PAIRS = list(
    product(["dinov2", "hf:facebook/dinov2-base"], ["siglip", "hf:google/siglip2-base-patch16-224"])
)
CS = (0.001, 0.003, 0.01, 0.1)


def run() -> Iterator[Check]:
    models = {}
    for pair in PAIRS:
        annotator = override(BEST, {"descriptors": pair})
        models[pair] = fit(annotator, corel.described(annotator))
        yield Check(f"{_named(pair)}, training mAP", f"{models[pair].fit.validation['map']:.4f}")
    chosen = max(PAIRS, key=lambda pair: models[pair].fit.validation["map"])
    found = _test_map(_predicted(models[chosen]))
    yield Check(f"Chosen: {_named(chosen)}, test mAP", f"{found:.4f}", "0.71", found >= 0.71)
    yield Check("The default pair, test mAP", f"{_test_map(_predicted(models[PAIRS[0]])):.4f}")
    c, prediction = _logistic_regression()
    yield Check("Logistic regression on it, test mAP", f"{_test_map(prediction):.4f}, with C = {c}")


def _named(pair: tuple[str, str]) -> str:
    return " and ".join(f"`{name}`" for name in pair)


def _predicted(model: Model) -> Prediction:
    return model.predict(corel.described(model.annotator, Split.TEST).vectors)


def _test_map(prediction: Prediction) -> float:
    labels = corel.collection().labels
    return evaluate(prediction, labels.take(labels.rows(Split.TEST))).overall["map"]


def _logistic_regression() -> tuple[float, Prediction]:
    training, test = corel.described(BEST), corel.described(BEST, Split.TEST)
    known, unseen = (np.hstack(list(each.vectors.values())) for each in (training, test))
    scaler, tags = StandardScaler().fit(known), training.tags
    known, unseen = scaler.transform(known), scaler.transform(unseen)
    quality = dict.fromkeys(CS, 0.0)
    for kept, held_out in KFold(3, shuffle=True, random_state=0).split(known):
        for c in CS:
            scores = _regress(known[kept], tags[kept], c, known[held_out])
            quality[c] += mean_average_precision(scores, tags[held_out])
    c = max(CS, key=quality.__getitem__)
    scores = _regress(known, tags, c, unseen)
    return c, Prediction(training.concepts, scores, scores > 0)


def _regress(vectors: np.ndarray, tags: np.ndarray, c: float, others: np.ndarray) -> np.ndarray:
    """With no hidden layer this is `LogisticRegression(C=c)`, for all concepts in one fit."""
    peer = MLPClassifier((), solver="lbfgs", alpha=1 / c, max_iter=150, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer.fit(vectors, tags)
    return (others @ peer.coefs_[0] + peer.intercepts_[0]).astype(np.float32)
