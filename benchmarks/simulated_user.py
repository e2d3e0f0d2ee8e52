"""A user who answers from a collection's labels, and the peers that choose photos otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from labelpond.annotation.annotators.base import Training, collection_sample
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.teaching.annotator import Taught
from labelpond.annotation.teaching.classifier import Pool
from labelpond.annotation.teaching.lesson import SCREEN, Lesson
from labelpond.annotation.teaching.space import DIMENSIONS, Space


@dataclass(frozen=True)
class Task:
    lesson: Lesson  # with no answers, on the training photos
    truth: np.ndarray
    test: Pool
    test_truth: np.ndarray


def tasks(method: Taught, training: Training, test: Training, fewest: int) -> Iterator[Task]:
    """Give a task for each concept that has `fewest` training photos, as `Teacher` sets it up."""
    rows = collection_sample(training.hashes)
    sample = {each: training.vectors[each][rows] for each in method.needs()}
    space = Space.learn(method, sample)
    matcher = method.matcher(training.concepts, sample, VectorCache())
    own, other = (method.encode(space, matcher, each.vectors) for each in (training, test))
    for column in np.flatnonzero(training.tags.sum(axis=0) >= fewest):
        pool, test_pool = (Pool(features, matches[:, column]) for features, matches in (own, other))
        lesson = Lesson(pool, pool[rows])
        yield Task(lesson, training.tags[:, column], test_pool, test.tags[:, column])


def teach(lesson: Lesson, truth: np.ndarray, screens: int, sample: int, seed: int) -> Lesson:
    random = np.random.default_rng([seed, len(lesson.taught)])
    for _ in range(screens):
        screen = lesson.next(SCREEN, sample, random)
        taught, sampled = (
            dict(zip(rows.tolist(), truth[rows].tolist(), strict=True))
            for rows in (screen.chosen, screen.sampled)
        )
        lesson = replace(
            lesson, taught={**lesson.taught, **taught}, sampled={**lesson.sampled, **sampled}
        )
    return lesson


def peer_odds(
    task: Task, vectors: np.ndarray, test: np.ndarray, screens: int, by_margin: bool
) -> np.ndarray:
    """Fit logistic regression to photos chosen at random or by margin, and score the test photos.

    Until it has both answers, margin sampling takes the name's best matches and random photos.
    """
    random, asked, model = np.random.default_rng(0), np.zeros(len(vectors), bool), None
    for _ in range(screens):
        priority = random.random(len(vectors))
        if by_margin and model:
            priority = -np.abs(model.decision_function(vectors))
        elif by_margin:
            matches = np.where(asked, -np.inf, task.lesson.pool.matches)
            priority[np.argsort(-matches)[: SCREEN // 2]] = 1
        asked[np.argsort(-np.where(asked, -np.inf, priority))[:SCREEN]] = True
        if 0 < task.truth[asked].mean() < 1:
            model = LogisticRegression(C=100, class_weight="balanced")
            model.fit(vectors[asked], task.truth[asked])
    return model.decision_function(test) if model else task.test.matches - 3


def made_up_pool(count: int) -> tuple[Pool, np.ndarray]:
    """Give random unit vectors, and the one in a hundred that have a concept."""
    random = np.random.default_rng(0)
    truth = random.random(count) < 0.01
    features = random.standard_normal((count, DIMENSIONS), np.float32)
    features[truth, 0] += 8
    features /= np.sqrt(np.einsum("ij,ij->i", features, features))[:, None]
    return Pool(features, (random.standard_normal(count) + 3 * truth).astype(np.float32)), truth
