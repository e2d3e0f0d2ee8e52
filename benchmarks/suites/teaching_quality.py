"""Teaching by simulated users, who answer from the training labels. The test photos are scored.

Each concept gets six screens of 24. Corel-5k's concepts are the 86 with 40 or more training photos.
The peers are scikit-learn's logistic regression (C = 100, balanced) on SigLIP vectors. Coverage is
the share of 95% intervals that hold the truth about the training photos' tags, after 3, 6 and 9
screens with four sampled photos each. The estimates' prior was chosen on these same collections.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from benchmarks import corel
from benchmarks.harness import Check
from benchmarks.simulated_user import Task, peer_odds, tasks, teach
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.labels import Split
from labelpond.annotation.presets import PRESETS
from labelpond.annotation.teaching.annotator import Taught

SCREENS = 6
SIGLIP = DESCRIPTORS["siglip"]


def run() -> Iterator[Check]:
    for name, fewest, seeds, targets in [
        ("flickr", 1, 3, (0.82, 0.74)),
        ("corel5k", 40, 1, (0.66, None)),
    ]:
        training, test = (
            corel.described(Taught(), part, name) for part in (Split.TRAIN, Split.TEST)
        )
        concepts = list(tasks(Taught(), training, test, fewest))
        vectors = (training.vectors[SIGLIP], test.vectors[SIGLIP])
        figures = [_quality(concepts, [_taught_odds(task) for task in concepts])]
        for by_margin in (True, False):
            odds = [peer_odds(task, *vectors, SCREENS, by_margin) for task in concepts]
            figures.append(_quality(concepts, odds))
        for title, target, (ours, margin, chance) in zip(
            ("mAP", "macro F"), targets, np.transpose(figures), strict=True
        ):
            measured = f"{ours:.3f}; margin sampling {margin:.3f}; random {chance:.3f}"
            met = bool(ours >= target) if target else None
            yield Check(f"{name}, {title}", measured, f"{target or ''}", met)
        yield _coverage(name, concepts, seeds)
    classic = Taught.like(PRESETS["classic"])
    training, test = (
        corel.described(classic, part, "flickr") for part in (Split.TRAIN, Split.TEST)
    )
    concepts = list(tasks(classic, training, test, 1))
    mean_ap, f = _quality(concepts, [_taught_odds(task) for task in concepts])
    yield Check("flickr with `classic`", f"mAP {mean_ap:.3f}, macro F {f:.3f}")
    yield _coverage("flickr with `classic`", concepts, seeds=2)


def _taught_odds(task: Task) -> np.ndarray:
    return task.test.times(teach(task.lesson, task.truth, SCREENS, 0, seed=0).classifier.rule)


def _quality(concepts: list[Task], odds: list[np.ndarray]) -> np.ndarray:
    pairs = [(task.test_truth, own) for task, own in zip(concepts, odds, strict=True)]
    figures = [
        (average_precision_score(y, own), f1_score(y, own >= 0)) for y, own in pairs if y.any()
    ]
    return np.mean(figures, axis=0)


def _coverage(name: str, concepts: list[Task], seeds: int) -> Check:
    covered = [each for task in concepts for seed in range(seeds) for each in _covered(task, seed)]
    shares = np.nanmean(covered, axis=0)
    measured = "precision {:.0%}, recall {:.0%}, photos to find {:.0%}".format(*shares)
    met = bool(shares.min() >= 0.9 and shares.max() <= 0.98)
    return Check(f"{name}, coverage", measured, "90 to 98%", met)


def _covered(task: Task, seed: int) -> Iterator[list[float]]:
    lesson = task.lesson
    for _ in range(3):
        lesson = teach(lesson, task.truth, 3, 4, seed)
        found, right = lesson.estimates(), np.sum(lesson.tags & task.truth)
        truths = (
            right / max(lesson.tags.sum(), 1),
            right / task.truth.sum(),
            task.truth.sum() - right,
        )
        intervals = zip((found.precision, found.recall, found.to_find), truths, strict=True)
        yield [each.low <= truth <= each.high if each else np.nan for each, truth in intervals]
