"""In simulation, the 95% intervals hold the true difference 92 to 98% of the time."""

import numpy as np
import pytest
from scipy.special import expit

from labelpond.annotation.prediction import Prediction
from labelpond.comparison import compare_cases, compare_photos


def coverage(differences, truth):
    return np.mean([each.low <= truth <= each.high for each in differences])


def photo_world(photos, concepts, rarest, commonest, gain, tied):
    """Draws test sets, each scored by two runs whose errors are correlated."""
    random = np.random.default_rng(11)
    prevalence, shape = np.geomspace(commonest, rarest, concepts), (photos, concepts)
    skill, gains = random.uniform(0.8, 2.6, concepts), gain * random.normal(1, 0.7, concepts)
    while True:
        tags = random.random(shape) < prevalence
        signal, shared = tags * random.uniform(0.4, 1.6, (photos, 1)), random.normal(0, 0.8, shape)
        runs = {}
        for name, strength in (("old", skill), ("new", skill + gains)):
            scores = signal * strength + shared + random.normal(0, 0.6, shape)
            scores = np.round(2 * scores.clip(1)) if tied else scores
            runs[name] = Prediction((), scores.astype(np.float32), scores > 2)
        yield runs, tags


@pytest.mark.parametrize(
    ("metric", "world"),
    [
        pytest.param("ap", (250, 24, 0.003, 0.15, 0.6, False), id="long tail"),
        pytest.param("ap", (250, 24, 0.003, 0.15, 0, True), id="tied scores, equal runs"),
        pytest.param("ap", (150, 30, 0.004, 0.02, 1, False), id="only rare concepts"),
        pytest.param("ap", (120, 6, 0.03, 0.4, 0.4, False), id="few concepts"),
        pytest.param("f", (250, 24, 0.003, 0.15, 0.6, False), id="macro F"),
    ],
)
def test_intervals_of_means_over_concepts(metric, world):
    test_sets = photo_world(*world)
    differences = [
        compare_photos(*next(test_sets), "old", metric=metric, resamples=200)["new"]
        for _ in range(600)
    ]
    # The truth is the mean difference over test sets of this size.
    assert 0.92 <= coverage(differences, np.mean([d.estimate for d in differences])) <= 0.98


def dice_of_two_runs(random, shape, failures):
    """Cases differ in difficulty, and a run sometimes loses most of a tumour."""
    ease = random.normal(1.4, 0.9, shape)
    return [
        expit(ease + gain + random.normal(0, 0.35, shape))
        * np.where(random.random(shape) < rate, random.random(shape), 1)
        for gain, rate in zip((0, 0.3), failures, strict=True)
    ]


@pytest.mark.parametrize("cases", [10, 15, 25])
@pytest.mark.parametrize("failures", [(0, 0), (0.15, 0.05)], ids=["smooth", "skewed by failures"])
def test_intervals_of_mean_dice(cases, failures):
    random = np.random.default_rng(cases)
    old, new = dice_of_two_runs(random, 500_000, failures)
    studies = zip(*dice_of_two_runs(random, (1000, cases), failures), strict=True)
    differences = [compare_cases(dict(enumerate(each)), 0, resamples=1000)[1] for each in studies]
    assert 0.92 <= coverage(differences, (new - old).mean()) <= 0.98
