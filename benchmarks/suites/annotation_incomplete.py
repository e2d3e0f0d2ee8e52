"""Macro F on the test photos, from names alone and from labels with half of their tags removed.

Removal is at random, and figures are means of three draws. An offer is a keyword that a training
photo is said to lack; it is right if it was one of those removed.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import corel
from benchmarks.corel import tags_for
from benchmarks.harness import Check
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.completion import missing_tags
from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.model import Model
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS

BEST, ZERO_SHOT = PRESETS["best"], PRESETS["zero-shot"]
DRAWS = 3


def run() -> Iterator[Check]:
    for name, from_names, from_half in [("flickr", 0.53, 0.68), ("corel5k", None, 0.45)]:
        training, test = (corel.described(BEST, part, name) for part in (Split.TRAIN, Split.TEST))
        yield _zero_shot(name, training, test, from_names)
        yield from _half_removed(name, training, test, from_half)


def _labels(photos: Training, absent: Answer = Answer.NO) -> Labels:
    split = np.full(len(photos.tags), Split.TRAIN)
    return Labels.from_tags(photos.concepts, photos.tags, split, absent)


def _macro_f(model: Model, test: Training) -> float:
    return evaluate(model.predict(test.vectors), _labels(test)).overall["f_macro"]


def _zero_shot(name: str, training: Training, test: Training, target: float | None) -> Check:
    """As in a run, the cuts are placed by the photos that are being tagged, without labels."""
    fixed = _macro_f(fit(ZERO_SHOT, training), test)
    placed = _macro_f(fit(ZERO_SHOT, replace(training, collection=test.vectors)), test)
    measured = f"{placed:.3f}; one fixed cut {fixed:.3f}"
    return Check(
        f"`zero-shot`, {name}", measured, f"{target or 'no worse'}", placed >= (target or fixed)
    )


def _half_removed(name: str, training: Training, test: Training, target: float) -> Iterator[Check]:
    figures = []
    for seed in range(DRAWS):
        kept = np.random.default_rng(seed).random(training.tags.shape) < 0.5
        half = replace(training, tags=training.tags & kept)
        labels = _labels(half, Answer.ABSENT)
        model = fit(BEST, Training.of(half.vectors, labels, half.hashes, seed))
        offered = missing_tags(labels, model.fit).toarray() > 0
        removed = tags_for(model.concepts, _labels(training)) & ~tags_for(model.concepts, labels)
        quality = (_macro_f(each, test) for each in (model, fit(BEST, half)))
        figures.append([*quality, removed[offered].mean(), offered[removed].mean()])
    ours, as_complete, precision, recall = np.mean(figures, axis=0)
    whole = _macro_f(fit(BEST, training), test)
    measured = f"{ours:.3f}; taken as complete {as_complete:.3f}; with all tags {whole:.3f}"
    yield Check(f"Half the tags removed, {name}", measured, f"{target}", bool(ours >= target))
    yield Check(f"Offers, {name}", f"{precision:.0%} right; {recall:.0%} of the removed tags found")
