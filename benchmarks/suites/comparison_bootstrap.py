"""Comparing runs by paired bootstrap, in CPU time on one core.

The ten Corel-5k runs are PATSI and PDA on five descriptors, so half have tied scores and half do
not. The peer calls scikit-learn's `average_precision_score` for each run on each resample. That
takes too long to run in full: it is timed on three resamples and scaled to 1,000. Ours is timed
in full, with the drawing of resamples, the intervals and the tests. The larger inputs are random.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.corel import tags_for
from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.annotation.labels import Split
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.reading import read_collection
from labelpond.annotation.run import annotate
from labelpond.bootstrap import draw_counts
from labelpond.comparison import compare_cases, compare_photos
from labelpond.comparison.resampling import resample_concepts
from labelpond.settings import override

DESCRIPTORS = ("cedd", "fcth", "jpeg-coefficients", "color-layout", "gabor")
RESAMPLES, PEER_RESAMPLES = 1000, 3


def run() -> Iterator[Check]:
    runs, tags = _corel_runs()
    found: list[list[float]] = []
    peer = cpu_seconds(lambda: found.extend(_loop(runs, tags)), 1) * RESAMPLES / PEER_RESAMPLES
    ours = cpu_seconds(lambda: _compare(runs, tags))
    yield Check(
        "Ten Corel-5k runs, 1,000 resamples",
        f"{ours:.2f} s; scikit-learn loop {peer:,.0f} s, scaled from {PEER_RESAMPLES} resamples "
        f"({peer / ours:,.0f} times)",
        "20 times faster",
        peer / ours >= 20,
    )
    means = [np.nanmean(resample_concepts(each, tags, "ap"), axis=0) for each in runs.values()]
    apart = np.abs(np.array(means)[:, 1 : 1 + PEER_RESAMPLES] - found).max()
    yield Check("mAP of those resamples", f"{apart:.0e} from scikit-learn", "1e-6", apart < 1e-6)
    yield from _large_inputs()


def _corel_runs() -> tuple[dict[str, Prediction], np.ndarray]:
    root = real_data("corel5k")
    collection = read_collection(root, train=root / "train.csv", test=root / "test.csv")
    runs = {
        f"{preset} {name}": annotate(
            collection, override(PRESETS[preset], {"descriptor": name})
        ).prediction
        for preset in ("patsi-cedd", "pda-cedd")
        for name in DESCRIPTORS
    }
    truth = collection.labels.take(collection.labels.rows(Split.TEST))
    return runs, tags_for(next(iter(runs.values())).concepts, truth)


def _compare(runs: dict[str, Prediction], tags: np.ndarray) -> None:
    draw_counts.cache_clear()
    compare_photos(runs, tags, next(iter(runs)), resamples=RESAMPLES)


def _loop(runs: dict[str, Prediction], tags: np.ndarray) -> Iterator[list[float]]:
    counts = draw_counts(len(tags), RESAMPLES, 0).T[1 : 1 + PEER_RESAMPLES]
    drawn = [np.repeat(np.arange(len(tags)), each) for each in counts]
    cells = [np.ix_(rows, tags[rows].any(axis=0)) for rows in drawn]
    for prediction in runs.values():
        yield [average_precision_score(tags[each], prediction.scores[each]) for each in cells]


def _large_inputs() -> Iterator[Check]:
    random = np.random.default_rng(0)
    tags = random.random((20_000, 100)) < np.geomspace(0.2, 0.001, 100)
    scores = {name: (tags + random.normal(size=tags.shape)).astype(np.float32) for name in "ab"}
    runs = {name: Prediction((), each, each > 2) for name, each in scores.items()}
    seconds = cpu_seconds(lambda: _compare(runs, tags), 1)
    yield Check("Two runs on 20,000 photos and 100 concepts", f"{seconds:.1f} s")
    dice = dict(enumerate(random.beta(8, 2, (10, 1250)).tolist()))
    seconds = cpu_seconds(lambda: (draw_counts.cache_clear(), compare_cases(dice, 0)))
    yield Check("Ten runs on 1,250 cases, 5,000 resamples", f"{seconds:.2f} s")
