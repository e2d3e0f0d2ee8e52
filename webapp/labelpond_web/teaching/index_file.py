"""The file of a `TeachingIndex`, from which a page makes any concept's pool."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labelpond.annotation.annotators.base import collection_sample
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.pipeline import load_vectors
from labelpond.annotation.teaching.annotator import Taught
from labelpond.annotation.teaching.classifier import Pool
from labelpond.annotation.teaching.space import PHOTOS_AT_ONCE, NameMatcher, Space
from labelpond.arrays import load_arrays, release_pages
from labelpond.parallel import chunked
from labelpond.progress import Progress
from labelpond_web.datasets.photos import PhotoFiles
from labelpond_web.jobs.store import path_of

STEPS_PER_DEVIATION = 20  # so a byte holds six standard deviations either way


@dataclass(frozen=True)
class IndexedPhotos:
    photo_ids: np.ndarray
    features: np.ndarray  # float32, a row for each photo
    sample: np.ndarray  # the rows that stand for the collection
    # The text reader's vectors, centred and in bytes. They have no columns if there is no reader.
    codes: np.ndarray
    steps: np.ndarray  # what 1 in each column of the codes stands for

    @classmethod
    def build(
        cls, method: Taught, photos: PhotoFiles, cache: VectorCache, progress: Progress
    ) -> "IndexedPhotos":
        """Index described photos."""
        reader, rows = method.name_reader, collection_sample(photos.hashes)
        sample = load_vectors([photos[row] for row in rows], method.needs(), cache)
        space, readable = (
            Space.learn(method, sample),
            sample[reader] if reader else np.zeros((1, 0)),
        )
        centre, steps = readable.mean(axis=0), readable.std(axis=0) / STEPS_PER_DEVIATION + 1e-6
        features = np.empty((len(photos), space.dimensions), np.float32)
        codes = np.empty((len(photos), len(steps)), np.int8)
        for part in chunked(range(len(photos)), PHOTOS_AT_ONCE):
            vectors = load_vectors([photos[row] for row in part], method.needs(), cache)
            features[part] = space.project(vectors)
            if reader:
                codes[part] = np.rint((vectors[reader] - centre) / steps).clip(-127, 127)
            progress(part[-1] / len(photos))
        return cls(photos.ids, features, rows, codes, steps)

    @staticmethod
    @lru_cache(maxsize=4)
    def load(key: str) -> "IndexedPhotos":
        """Requests share one mapping of the file, so that each need not page it in again."""
        return IndexedPhotos(**load_arrays(path_of(key))[0])

    @property
    def reads_names(self) -> bool:
        return bool(len(self.steps))


def pool_of(key: str, name_vector: bytes) -> Pool:
    """`name_vector` is float32, or empty if names are not read."""
    return Pool(IndexedPhotos.load(key).features, _matches(key, name_vector))


@lru_cache(maxsize=16)
def _matches(key: str, name_vector: bytes) -> np.ndarray:
    indexed = IndexedPhotos.load(key)
    if not name_vector:
        return np.zeros(len(indexed.photo_ids), np.float32)
    text = np.frombuffer(name_vector, np.float32) * indexed.steps
    matches = NameMatcher.learn(text[None], indexed.codes[indexed.sample]).matches(indexed.codes)
    release_pages(indexed.codes)  # they are read once for each concept
    return matches[:, 0]
