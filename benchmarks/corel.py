"""Corel-5k's standard split, or a set laid out like it, with vectors from the cache."""

from functools import cache

import numpy as np

from benchmarks.harness import real_data
from labelpond.annotation.annotators.base import Annotator, Training
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.metrics.answer_key import answers_for
from labelpond.annotation.pipeline import load_vectors
from labelpond.annotation.reading import Collection, read_collection
from labelpond.annotation.run import describe_rows
from labelpond.progress import unwatched


@cache
def collection(name: str = "corel5k") -> Collection:
    root = real_data(name)
    return read_collection(root / "images", train=root / "train.csv", test=root / "test.csv")


def tags_for(concepts: tuple[str, ...], labels: Labels) -> np.ndarray:
    """Return bools, photos by `concepts`, that are True where the answer is yes."""
    return answers_for(concepts, labels) == Answer.YES


def described(annotator: Annotator, split: Split = Split.TRAIN, name: str = "corel5k") -> Training:
    """One part's vectors and labels."""
    labels, needs, store = collection(name).labels, annotator.needs(), VectorCache()
    photos, _ = describe_rows(collection(name), labels.rows(split), needs, store, unwatched)
    files = list(photos.values())
    hashes = tuple(file.sha256 for file in files)
    vectors = load_vectors(files, needs, store)
    return Training(vectors, labels.tags[list(photos)], labels.concepts, hashes, seed=0)
