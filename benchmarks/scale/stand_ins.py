"""Vectors that stand in for those of the default preset's networks, which would take days.

Each concept's name has a random direction. A photo's vectors are the sum of its concepts'
directions plus noise, at the real length. They are put in the cache, so the real preset runs.
"""

from pathlib import Path

import numpy as np

from labelpond.annotation import pipeline
from labelpond.annotation.annotators.captions import caption_hash, caption_of
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.labels import Labels
from labelpond.annotation.presets import PRESETS
from labelpond.home import home_folder

PRESET = PRESETS.default
WIDTH = 768
NOISE = 0.15
PHOTOS_PER_PACK = 8192


def prepared_weights() -> Path:
    """A run records its networks' versions, so installations share the weights in this home."""
    pipeline.prepare(PRESETS[PRESET].needs())
    return home_folder() / "weights"


def supply(cache: VectorCache, hashes: list[str], labels: Labels) -> None:
    annotator, random = PRESETS[PRESET], np.random.default_rng(0)
    keys = [caption_hash(caption_of(name)) for name in labels.concepts]
    seeded = (np.random.default_rng(int(key, 16)) for key in keys)
    directions = _units(np.array([each.standard_normal(WIDTH, np.float32) for each in seeded]))
    cache.store(annotator.name_reader, keys, directions)
    for start in range(0, len(hashes), PHOTOS_PER_PACK):
        rows = slice(start, start + PHOTOS_PER_PACK)
        centres = labels.yes[rows].astype(np.float32) @ directions
        for descriptor in annotator.needs():
            noise = NOISE * random.standard_normal(centres.shape, np.float32)
            cache.store(descriptor, hashes[rows], _units(centres + noise))


def _units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
