"""Several descriptors as one unit vector per photo, in which each has a set share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.arrays import Arrays, prefixed, within
from labelpond.progress import Progress, unreported

PHOTOS_AT_ONCE = 256
FINE_GRID = 100  # cells enough to estimate a covariance from
CELL_VARIANCE = 0.003  # added to that of standardised cells, so that flat photos have a logarithm
DAMPED_AXES = 256
DAMPING_FROM = 0.5  # of the typical principal variance, when photos are plenty


@dataclass(frozen=True)
class FeatureGroup:
    """One descriptor, or all that share a fine grid: those become one Gaussian of their cells."""

    descriptors: tuple[Descriptor, ...]
    cells: int  # 0 unless the view is a Gaussian
    share: float

    def learn(self, vectors: Vectors, rows: np.ndarray) -> dict[str, np.ndarray]:
        if self.cells:
            cells = self._cells(vectors, rows[:: 1 + len(rows) // PHOTOS_AT_ONCE])
            learnt = {"cell_scale": 1 / (cells.std(axis=(0, 1), dtype=np.float64) + 1e-6)}
        else:
            learnt = {"rooted": np.array([vectors[self.descriptors[0]][rows].min() >= 0])}
        batches = np.split(rows, range(PHOTOS_AT_ONCE, len(rows), PHOTOS_AT_ONCE))
        features = np.concatenate([self._features(learnt, vectors, each) for each in batches])
        return learnt | _learn_balance(features)

    def apply(self, learnt: Arrays, vectors: Vectors, rows: np.ndarray) -> np.ndarray:
        return np.sqrt(self.share) * _balanced(self._features(learnt, vectors, rows), learnt)

    def _features(self, learnt: Arrays, vectors: Vectors, rows: np.ndarray) -> np.ndarray:
        if self.cells:
            return _gaussians(self._cells(vectors, rows) * learnt["cell_scale"])
        values = vectors[self.descriptors[0]][rows].astype(np.float64)
        # Square roots turn histograms into points whose distance is Hellinger's.
        return _roots(values) if learnt["rooted"].item() else values

    def _cells(self, vectors: Vectors, rows: np.ndarray) -> np.ndarray:
        grids = [vectors[d][rows].reshape(-1, self.cells, d.cell_width) for d in self.descriptors]
        return _roots(np.concatenate(grids, axis=2, dtype=np.float32))


@dataclass(frozen=True)
class Fusion:
    vectors: Vectors
    views: tuple[FeatureGroup, ...]

    @classmethod
    def of(
        cls, vectors: Vectors, descriptors: Sequence[Descriptor], weights: Sequence[float]
    ) -> "Fusion":
        groups: dict[tuple[int, Descriptor | None], dict[Descriptor, float]] = {}
        for descriptor, weight in zip(descriptors, weights, strict=True):
            cells = _fine_cells(descriptor, vectors)
            group = groups.setdefault((cells, None if cells else descriptor), {})
            group[descriptor] = group.get(descriptor, 0) + weight / sum(weights)
        views = (
            FeatureGroup(tuple(each), cells, sum(each.values()))
            for (cells, _), each in groups.items()
        )
        return cls(vectors, tuple(views))

    def learn(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        learnt: dict[str, np.ndarray] = {}
        for index, view in enumerate(self.views):
            learnt |= prefixed(f"view{index}", view.learn(self.vectors, rows))
        return learnt

    def apply(
        self, learnt: Arrays, rows: np.ndarray, progress: Progress = unreported
    ) -> np.ndarray:
        """Return a fused float16 vector for each of `rows`."""
        own = [(view, within(f"view{index}", learnt)) for index, view in enumerate(self.views)]
        fused = np.empty((len(rows), sum(len(part["centre"]) + 1 for _, part in own)), np.float16)
        for start in range(0, len(rows), PHOTOS_AT_ONCE):
            batch = slice(start, start + PHOTOS_AT_ONCE)
            parts = [view.apply(part, self.vectors, rows[batch]) for view, part in own]
            fused[batch] = np.hstack(parts)
            progress(start / len(rows))
        return fused


def _fine_cells(descriptor: Descriptor, vectors: Vectors) -> int:
    cells = vectors[descriptor].shape[1] // descriptor.cell_width if descriptor.cell_width else 0
    return cells if cells >= FINE_GRID else 0


def _roots(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.sqrt(np.abs(values)), values)


def _gaussians(cells: np.ndarray) -> np.ndarray:
    """Return each photo's mean cell and its covariance's logarithm, on which L2 is meaningful."""
    means = cells.mean(axis=1)
    cells -= means[:, None]
    variances, axes = np.linalg.eigh(cells.mT @ cells / cells.shape[1])
    logarithms = (axes * np.log(variances + CELL_VARIANCE)[:, None]) @ axes.mT
    i, j = np.triu_indices(cells.shape[2])
    return np.hstack([means, logarithms[:, i, j]])


def _learn_balance(features: np.ndarray) -> dict[str, np.ndarray]:
    """Learn to standardise half-way, and to damp the main axes, which would drown the others."""
    centre, spread = features.mean(axis=0), features.std(axis=0)
    # Few photos give poor estimates, so both steps then do less.
    scale = 1 / np.sqrt(spread + (0.1 + 20 / len(features)) * spread.mean() + 1e-30)
    scale /= np.linalg.norm(scale * spread) or scale[0]
    variances, axes = _main_axes((features - centre) * scale)
    floor = DAMPING_FROM * variances @ variances + 20 / len(features)
    damping = 1 - np.sqrt(floor / (variances + floor))
    return {"centre": centre, "scale": scale, "axes": axes, "damping": damping}


def _main_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wide = len(centred) < centred.shape[1]
    values, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    main = np.flatnonzero(values > 1e-6)[-DAMPED_AXES:]
    values, axes = values[main], axes[:, main]
    return values / len(centred), centred.T @ axes / np.sqrt(values) if wide else axes


def _balanced(features: np.ndarray, learnt: Arrays) -> np.ndarray:
    """Return unit vectors.

    One more axis keeps the length, which matters when there are few others.
    """
    points = (features - learnt["centre"]) * learnt["scale"]
    points -= (points @ learnt["axes"] * learnt["damping"]) @ learnt["axes"].T
    points = np.pad(points, ((0, 0), (0, 1)), constant_values=1 / np.sqrt(points.shape[1]))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
