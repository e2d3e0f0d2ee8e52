"""Fitting three sets of trees: to locate lesions, to outline them and to label their inside."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from labelpond.errors import InputError
from labelpond.progress import Progress, between, unreported
from labelpond.segmentation.filters import read_at
from labelpond.segmentation.methods.trained.appearance import vary_gains
from labelpond.segmentation.methods.trained.context import context_of
from labelpond.segmentation.methods.trained.examples import Examples, between_lattice, lattice
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.trained.model import TrainedModel
from labelpond.segmentation.methods.trained.trees import Rows, Trees

LOCATOR_ROUNDS, LABELLER_ROUNDS = 60, 50
QUICK_RATE = 0.15
OUTLINER_STEPS = 16  # the learning rate times the rounds


def fit_model(
    method: Trained,
    paths: Sequence[Path],
    contrasts: tuple[str, ...],
    labels: tuple[int, ...],
    seed: int,
    progress: Progress = unreported,
) -> TrainedModel:
    """From saved `Examples`, read one at a time so that memory does not grow with their number."""
    if not any(Examples.load(path).labels.any() for path in paths):
        raise InputError("There is nothing to learn from: no training mask marks part of a brain.")
    rng, quota = np.random.default_rng(seed), max(method.samples // len(paths), 1)
    rows = Rows.joined([_locating(Examples.load(path), quota // 2, rng) for path in paths])
    locator = Trees.fit(rows, LOCATOR_ROUNDS, QUICK_RATE, seed, between(progress, 0, 0.1))
    parts = []
    for done, path in enumerate(paths):
        parts.append(_outlining(Examples.load(path), locator, quota, seed, rng))
        progress(0.1 + 0.3 * done / len(paths))
    rows = Rows.joined(parts)
    if not rows.targets.any():
        raise InputError("Nothing could be learnt: the labelled parts are too small to locate.")
    labelled = Rows(rows.features, rows.targets > 0, rows.weights)
    rate = min(OUTLINER_STEPS / method.trees, 0.5)
    outliner = Trees.fit(labelled, method.trees, rate, seed, between(progress, 0.4, 0.8))
    trees = {"locator": locator, "outliner": outliner}
    if len(labels) > 1:
        if "t1ce" in contrasts:
            rows = Rows.joined([_dividing(Examples.load(path), quota, rng) for path in paths])
        rows, last = _labelling(rows, labels), between(progress, 0.8, 1)
        trees["labeller"] = Trees.fit(rows, LABELLER_ROUNDS, QUICK_RATE, seed, last, len(labels))
    seen = frozenset(Examples.load(path).fingerprint.tobytes().hex() for path in paths)
    traits = np.array([Examples.load(path).traits for path in paths]).round(2)
    ranges = np.column_stack([traits.min(axis=0), traits.max(axis=0)]).tolist()
    return TrainedModel(method, contrasts, labels, trees, seen, ranges, "t1ce" in contrasts)


def _locating(case: Examples, quota: int, rng: np.random.Generator) -> Rows:
    """Half the rows are labelled voxels. The others favour what could be mistaken for them."""
    truth = case.lattice_truth
    bright = case.scores[0][lattice(case.searched, case.spacing_mm)].astype(np.float32).clip(0, 2)
    halves = (truth > 0, (0.3 + bright**2) * (truth == 0))
    chance = np.clip(sum(quota / 2 * half / (half.sum() or 1) for half in halves), 0, 1)
    kept = rng.random(len(truth)) < chance
    features = vary_gains(case.lattice_features[kept].astype(np.float32), len(case.scores), rng)
    emphasis = np.where(truth[kept] > 0, (1000 / max(truth.sum(), 100)) ** 0.5, 1)
    return Rows(features, truth[kept], emphasis / chance[kept])


def _outlining(
    case: Examples, locator: Trees, quota: int, seed: int, rng: np.random.Generator
) -> Rows:
    located = locator.predict(case.lattice_features.astype(np.float32))[:, 0]
    rough = between_lattice(located, case.searched, case.spacing_mm)
    context = context_of(
        rough, case.scores.astype(np.float32), case.searched, case.spacing_mm, seed
    )
    usable = np.flatnonzero(read_at([context.plausible], case.points)[:, 0] > 0.5)
    kept = usable[:quota]  # the points are in random order
    appearance = vary_gains(case.features[kept].astype(np.float32), len(case.scores), rng)
    features = context.features(appearance, case.sharp_scores[kept], case.points[kept])
    return Rows(features, case.labels[kept], _weights(case, kept, usable))


def _dividing(case: Examples, quota: int, rng: np.random.Generator) -> Rows:
    """Labelled points, with `glioma`'s view of their lesion in place of the context."""
    usable = np.flatnonzero(case.labels)
    kept = usable[: quota // 2]
    appearance = vary_gains(case.features[kept].astype(np.float32), len(case.scores), rng)
    features = np.hstack([appearance, case.sharp_scores[kept], case.part_features[kept]])
    return Rows(features, case.labels[kept], _weights(case, kept, usable))


def _weights(case: Examples, kept: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Dice counts every patient alike, so a small lesion's voxels weigh more."""
    size = max(case.weights[case.labels > 0].sum(), 500) if case.labels.any() else 5000
    return case.weights[kept] * len(usable) / max(len(kept), 1) / size**0.5


def _labelling(rows: Rows, labels: tuple[int, ...]) -> Rows:
    inside = rows.targets > 0
    numbers = np.searchsorted(labels, rows.targets[inside])
    return Rows(rows.features[inside], numbers, rows.weights[inside])
