"""The presets on Corel-5k: 4,500 training photos, 499 test photos and 260 concepts.

Each preset tunes itself on the training photos, and its defaults were chosen on those too. For
codes, the concepts are renamed c0 to c259. Calibration error is the gap between mean score and
share of positives, in ten equal bins of the scores above 0.1, weighted by their sizes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import corel
from benchmarks.corel import tags_for
from benchmarks.harness import Check
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.labels import Labels, Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.pipeline import fit
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.settings import override

BEST = PRESETS["best"]


def run() -> Iterator[Check]:
    training, test = corel.described(BEST), corel.described(BEST, Split.TEST)
    best = fit(BEST, training).predict(test.vectors)
    yield from _targets("best", best, mean_ap=0.69, f1=0.55)
    yield from _targets("fast", fit(PRESETS["fast"], training).predict(test.vectors), mean_ap=0.65)
    classic = PRESETS["classic"]
    tagged = fit(classic, corel.described(classic)).predict(
        corel.described(classic, Split.TEST).vectors
    )
    yield from _targets("classic", tagged, mean_ap=0.44, f1=0.37)
    yield _precision(fit(override(BEST, {"precision": 0.9}), training).predict(test.vectors))
    yield Check("`best`, calibration error", f"{_calibration_error(best):.3f}")
    yield Check("`zero-shot`", _figures(fit(PRESETS["zero-shot"], training).predict(test.vectors)))
    yield _codes(training, test)


def _truth() -> Labels:
    labels = corel.collection().labels
    return labels.take(labels.rows(Split.TEST))


def _figures(prediction: Prediction) -> str:
    overall = evaluate(prediction, _truth()).overall
    return f"mAP {overall['map']:.3f}, top-five F1 {overall['top5_f1']:.3f}"


def _targets(preset: str, prediction: Prediction, mean_ap: float, f1: float = 0) -> Iterator[Check]:
    overall = evaluate(prediction, _truth()).overall
    for title, key, target in [("mAP", "map", mean_ap), ("top-five F1", "top5_f1", f1)]:
        met = overall[key] >= target if target else None
        yield Check(f"`{preset}`, {title}", f"{overall[key]:.4f}", f"{target or ''}", met)


def _precision(prediction: Prediction) -> Check:
    truth = tags_for(prediction.concepts, _truth())
    precision, recall = truth[prediction.decided].mean(), prediction.decided[truth].mean()
    return Check(
        "`best`, tags decided for 90% precision",
        f"precision {precision:.1%}, recall {recall:.1%}",
        "85% and 25%",
        bool(precision >= 0.85 and recall >= 0.25),
    )


def _calibration_error(prediction: Prediction) -> float:
    likely = prediction.scores > 0.1
    scores, truth = prediction.scores[likely], tags_for(prediction.concepts, _truth())[likely]
    bins = np.digitize(scores, np.linspace(0.1, 1, 11))
    return np.abs(np.bincount(bins, scores - truth)).sum() / len(scores)


def _codes(training: Training, test: Training) -> Check:
    coded = replace(training, concepts=tuple(f"c{i}" for i in range(len(training.concepts))))
    predictions = (
        fit(override(BEST, {"names": on}), coded).predict(test.vectors) for on in (True, False)
    )
    with_names, without = (
        evaluate(replace(each, concepts=training.concepts), _truth()).overall["map"]
        for each in predictions
    )
    measured = f"mAP {with_names:.4f}; with names off {without:.4f}"
    return Check("`best`, concepts named by codes", measured, "no worse", with_names >= without)
