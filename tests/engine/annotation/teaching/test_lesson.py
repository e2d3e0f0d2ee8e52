from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.metrics import f1_score

from labelpond.annotation.teaching.classifier import Pool
from labelpond.annotation.teaching.estimates import draw_sample, estimate
from labelpond.annotation.teaching.lesson import Lesson


def collection(count=1500, share=0.05, naming=1.5, seed=0):
    """The concept has a direction of its own, and its name tells a little."""
    random = np.random.default_rng(seed)
    truth = random.random(count) < share
    features = random.normal(size=(count, 24)) + 4 * truth[:, None] * np.eye(24)[0]
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    matches = (random.normal(size=count) + naming * truth) * bool(naming)
    pool = Pool(features.astype(np.float32), matches.astype(np.float32))
    return Lesson(pool, pool), truth


def after(lesson, truth, screens, sample=0):
    random = np.random.default_rng(0)
    for _ in range(screens):
        screen = lesson.next(24, sample, random)
        taught, sampled = ({int(r): truth[r] for r in rows} for rows in vars(screen).values())
        lesson = replace(lesson, taught=lesson.taught | taught, sampled=lesson.sampled | sampled)
    return lesson


def guessed_f(lesson, truth):
    return f1_score(truth, lesson.probits >= lesson.classifier.cut)


@pytest.mark.parametrize("naming", [1.5, 0])
def test_chosen_photos_teach_more_than_random_ones(naming):
    lesson, truth = collection(naming=naming)
    at_random = replace(lesson, taught=dict(enumerate(truth[:96])))
    assert guessed_f(after(lesson, truth, 4), truth) > guessed_f(at_random, truth) + 0.05


def test_a_meaningless_name_is_outweighed():
    lesson, truth = collection(naming=1e-6)
    assert guessed_f(after(lesson, truth, 8), truth) > 0.7


def test_no_photo_is_asked_twice_and_the_collection_runs_out():
    lesson, truth = collection(60)
    taught = after(lesson, truth, 4, sample=4)
    assert sorted([*taught.taught, *taught.sampled]) == list(range(60))
    assert np.array_equal(taught.tags, truth)
    assert taught.estimates().to_find.high == 0


def test_a_screen_avoids_copies_and_busy_photos():
    lesson, _ = collection(100)
    pool = lesson.pool[np.arange(300) % 100]
    chosen = Lesson(pool, pool).next(12, 0, np.random.default_rng(0), busy=range(100)).chosen
    assert chosen.min() >= 100
    assert len(set(chosen % 100)) >= 11


def test_the_sample_is_kept_out_of_fitting():
    lesson, truth = collection()
    taught = after(lesson, truth, 2, sample=6)
    lied = replace(taught, sampled={row: not answer for row, answer in taught.sampled.items()})
    assert len(taught.sampled) == 12
    assert np.array_equal(lied.probits, taught.probits)
    assert lied.estimates().recall.value < taught.estimates().recall.value


def test_it_settles_when_screens_stop_helping():
    lesson, truth = collection()
    early, late = after(lesson, truth, 3), after(lesson, truth, 12)
    assert (early.has_settled, late.has_settled) == (False, True)
    assert not after(lesson, np.zeros_like(truth), 6).has_settled  # nothing has been found


@pytest.mark.parametrize(("shift", "slope"), [(0, 1.3), (0.3, 0.9), (-0.3, 1.6)])
def test_a_large_sample_finds_the_truth_though_the_classifier_is_miscalibrated(shift, slope):
    random, covered = np.random.default_rng(0), []
    for _ in range(10):
        probits = random.normal(-1.5, 1, 5000).astype(np.float32)
        truth = random.random(5000) < ndtr(shift + slope * probits)
        rows = draw_sample(probits, -0.3, 500, random)
        rest = np.delete(np.arange(5000), rows)
        found = estimate(
            probits[rest], -0.3, truth[rows].sum(), probits[rows], truth[rows], is_named=True
        )
        missed = np.sum(truth[rest] & (probits[rest] < -0.3))
        covered.append(found.to_find.low <= missed <= found.to_find.high)
        assert found.recall.high - found.recall.low < 0.25
    assert np.mean(covered) >= 0.8
