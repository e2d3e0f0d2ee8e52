"""Finding corrupted labels in Corel-5k's training set, against cleanlab.

2% of the labels, drawn with a seed, are each moved to a random other concept, which leaves a wrong
label and a missing one. The figure is the AP of a ranking of the photos for holding such an error.
The set's own errors count against everyone. Labelpond's ranking is the 2,000 suspects of `best`.
cleanlab's is `get_label_quality_scores` on five-fold probabilities from logistic regression (C =
100) on the same two unit vectors.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from cleanlab.multilabel_classification import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier

from benchmarks import corel
from benchmarks.harness import Check
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS


def run() -> Iterator[Check]:
    clean = corel.described(PRESETS["best"])
    noisy = replace(clean, tags=_corrupted(clean.tags))
    changed = (noisy.tags != clean.tags).any(axis=1)
    ours, theirs = (
        average_precision_score(changed, rank(noisy)) for rank in (_labelpond, _cleanlab)
    )
    yield Check(
        f"2% of the labels corrupted, on {changed.sum()} photos",
        f"AP {ours:.3f}; cleanlab {theirs:.3f}",
        "no worse",
        ours >= theirs,
    )


def _corrupted(tags: np.ndarray) -> np.ndarray:
    random, noisy = np.random.default_rng(0), tags.copy()
    for row, column in random.choice(np.argwhere(tags), round(0.02 * tags.sum()), replace=False):
        noisy[row, column] = False
        noisy[row, random.choice(np.flatnonzero(~tags[row]))] = True
    return noisy


def _labelpond(training: Training) -> np.ndarray:
    suspects, doubt = fit(PRESETS["best"], training).fit.suspects, np.zeros(len(training.tags))
    np.maximum.at(doubt, suspects.rows, suspects.doubt)
    return doubt


def _cleanlab(training: Training) -> np.ndarray:
    vectors, tags = np.hstack(list(training.vectors.values()), dtype="float32"), training.tags
    vectors -= vectors.mean(axis=0)
    probabilities = np.zeros(tags.shape)
    for known, held in KFold(5, shuffle=True, random_state=0).split(vectors):
        peer = OneVsRestClassifier(LogisticRegression(C=100)).fit(vectors[known], tags[known])
        probabilities[held] = peer.predict_proba(vectors[held])
    return -get_label_quality_scores([np.flatnonzero(row).tolist() for row in tags], probabilities)
