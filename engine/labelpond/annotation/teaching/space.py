"""The short vectors that teaching works on, which the unlabelled collection shapes."""

from dataclasses import dataclass

import numpy as np

from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.descriptors.base import Vectors
from labelpond.arrays import Arrays

DIMENSIONS = 256  # a million photos take a gigabyte, and more dimensions learned no faster
PHOTOS_AT_ONCE = 4096


@dataclass(frozen=True)
class Space:
    """A space fuses descriptors as kernel PDA does, and keeps the main axes of the result."""

    method: FusingAnnotator
    arrays: Arrays

    @classmethod
    def learn(cls, method: FusingAnnotator, sample: Vectors) -> "Space":
        """Learn from a sample of the collection. No label is needed."""
        fusion, rows = method.fusion(sample), _rows(sample)
        arrays = fusion.learn(rows)
        fused = fusion.apply(arrays, rows).astype(np.float32)
        return cls(method, arrays | {"axes": _main_axes(fused)})

    @property
    def dimensions(self) -> int:
        return self.arrays["axes"].shape[1]

    def project(self, vectors: Vectors) -> np.ndarray:
        """Give a float32 unit vector for each photo, whatever else is in the batch."""
        fusion, rows = self.method.fusion(vectors), _rows(vectors)
        axes = self.arrays["axes"].astype(np.float64)
        features = np.empty((len(rows), self.dimensions), np.float32)
        for start in range(0, len(rows), PHOTOS_AT_ONCE):
            batch = rows[start : start + PHOTOS_AT_ONCE]
            points = fusion.apply(self.arrays, batch) @ axes
            features[batch] = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)
        return features


@dataclass(frozen=True)
class NameMatcher:
    """A match says how well a photo suits a name, in standard deviations of the collection."""

    directions: np.ndarray  # the text reader's dimensions by concepts
    offsets: np.ndarray

    @classmethod
    def learn(cls, texts: np.ndarray, sample: np.ndarray) -> "NameMatcher":
        """Learn each name's mean and deviation over a sample of the photos.

        `texts` has a row for each name, and `sample` one for each photo, in the same space.
        """
        cosines = sample @ texts.T.astype(np.float64)
        spread = np.maximum(cosines.std(axis=0), 1e-3)
        return cls(texts.T / spread, cosines.mean(axis=0) / spread)

    def matches(self, photos: np.ndarray) -> np.ndarray:
        """Return how well each photo matches each name, as float32, photos by concepts."""
        blocks = np.split(photos, range(PHOTOS_AT_ONCE, len(photos), PHOTOS_AT_ONCE))
        parts = [block @ self.directions - self.offsets for block in blocks]
        return np.concatenate(parts, dtype=np.float32)


def _rows(vectors: Vectors) -> np.ndarray:
    return np.arange(len(next(iter(vectors.values()))))


def _main_axes(points: np.ndarray) -> np.ndarray:
    """Give orthonormal columns, from whichever of the two product matrices is the smaller."""
    is_wide = len(points) < points.shape[1]
    values, axes = np.linalg.eigh(points @ points.T if is_wide else points.T @ points)
    main = np.flatnonzero(values > 1e-4 * values.max())[-DIMENSIONS:]
    return points.T @ axes[:, main] / np.sqrt(values[main]) if is_wide else axes[:, main]
