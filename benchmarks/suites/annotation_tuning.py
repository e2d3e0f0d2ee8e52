"""Tuning `patsi-cedd` on Corel-5k's training photos, in CPU time on one thread.

Labelpond's time is a whole fit. The peer is GridSearchCV over KNeighborsClassifier with 1/rank
weights, five folds and macro F, for the values of k that Labelpond scored; it tunes no threshold.
The exhaustive search scores every k up to 100 against 400 thresholds, on the same neighbours.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from benchmarks import corel
from benchmarks.harness import Check, cpu_seconds
from labelpond.annotation.annotators.base import Training
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.voting import TagLists, Votes, vote_weights
from labelpond.annotation.pipeline import fit
from labelpond.annotation.presets import PRESETS

PATSI = PRESETS["patsi-cedd"]


def run() -> Iterator[Check]:
    warnings.simplefilter("ignore")  # scikit-learn's, about concepts that a fold lacks
    training = corel.described(PATSI)
    with threadpool_limits(1):
        fitted = fit(PATSI, training).fit
        ks = fitted.details["surface"]["k"]
        ours = cpu_seconds(lambda: fit(PATSI, training))
        theirs = cpu_seconds(lambda: _grid_search(training, ks), repeats=1)
    yield Check(
        f"Tuning, {len(ks)} values of k",
        f"{ours:.2f} s; scikit-learn {theirs:.1f} s: {theirs / ours:.0f} times as fast",
        "10 times",
        theirs >= 10 * ours,
    )
    found, best = fitted.validation["f_macro"], _exhaustive_f(training)
    measured = f"{found:.5f}; exhaustive {best:.5f}"
    yield Check("Leave-one-out macro F", measured, "within 0.5%", found >= 0.995 * best)


def _by_rank(distances: np.ndarray) -> np.ndarray:
    return vote_weights("rank", distances, step=1)


def _grid_search(training: Training, ks: list[int]) -> None:
    peer = KNeighborsClassifier(weights=_by_rank)
    search = GridSearchCV(peer, {"n_neighbors": ks}, scoring="f1_macro", refit=False)
    search.fit(training.vectors[PATSI.descriptor].astype(np.float32), training.tags)


def _exhaustive_f(training: Training) -> float:
    ordered = OrderedPhotos.of(training)
    vectors = training.vectors[PATSI.descriptor][ordered.order]
    found = ordered.neighbours(np.arange(len(vectors)), vectors, PATSI.distance, 100)
    votes = Votes(found.rows, _by_rank(found.distances), TagLists.of(ordered.tags))
    return votes.mean_f(ordered.tags, np.arange(1, 101), np.geomspace(0.01, 5.2, 400)).max()
