"""Laying a collection out on a plane, so that photos which look alike lie together.

t-SNE places a sample of landmarks. Every other photo goes beside its nearest landmarks, so the
cost grows in step with the photos.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq

from labelpond.annotation.tsne import nearest_rows, tsne
from labelpond.progress import Progress, between

SIDE = 4096  # positions are whole numbers below this
LANDMARKS = 5000
DIMENSIONS = 50
NEIGHBOURS = 5
MOST_CLUSTERS = 24
FEWEST_FOR_TSNE = 10
PHOTOS_PER_CHUNK = 2_000
LANDMARKS_SHARE = 0.6  # of the work, for progress


@dataclass(frozen=True)
class Layout:
    positions: np.ndarray  # uint16, photos by (x, y)
    clusters: np.ndarray  # uint8: each photo's cluster, of which 0 is the largest
    means: np.ndarray  # float32, clusters by values: the mean vector of each one's landmarks


def lay_out(vectors: np.ndarray, progress: Progress) -> Layout:
    """Lay out one or more vectors, photos by values. The same vectors give the same layout."""
    rows = np.sort(np.random.default_rng(0).permutation(len(vectors))[:LANDMARKS])
    sample = vectors[rows].astype(np.float32)
    centre = sample.mean(axis=0)
    axes = np.linalg.svd(sample - centre, full_matrices=False)[2][:DIMENSIONS].T
    landmarks = (sample - centre) @ axes
    placed, groups = (
        _embedded(landmarks, between(progress, 0, LANDMARKS_SHARE)),
        _clustered(landmarks),
    )
    positions, clusters = np.empty((len(vectors), 2), np.float32), np.empty(len(vectors), np.uint8)
    if len(vectors) > len(rows):
        # Landmarks that are near in the vectors can be far apart on the map.
        reach = 2 * np.median(nearest_rows(placed, placed, NEIGHBOURS + 1)[0][:, 1:])
        for start in range(0, len(vectors), PHOTOS_PER_CHUNK):
            progress(LANDMARKS_SHARE + (1 - LANDMARKS_SHARE) * start / len(vectors))
            part = slice(start, start + PHOTOS_PER_CHUNK)
            reduced = (vectors[part] - centre) @ axes
            distances, nearest = nearest_rows(reduced, landmarks, NEIGHBOURS + 1)
            positions[part] = _beside(placed[nearest[:, :-1]], distances, reach)
            clusters[part] = groups[nearest[:, 0]]
    positions[rows], clusters[rows] = placed, groups
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    positions *= (SIDE / 2 - 1) / max(float(np.abs(positions).max()), 1e-9)
    means = np.array([sample[groups == each].mean(axis=0) for each in range(groups.max() + 1)])
    return Layout(np.rint(positions + SIDE / 2).astype(np.uint16), clusters, means)


def _distinct(landmarks: np.ndarray) -> int:
    return len(np.unique(landmarks.round(4), axis=0))


def _embedded(landmarks: np.ndarray, progress: Progress) -> np.ndarray:
    if _distinct(landmarks) < FEWEST_FOR_TSNE:
        return np.pad(landmarks, ((0, 0), (0, 2)))[:, :2]
    return tsne(landmarks, progress)


def _clustered(landmarks: np.ndarray) -> np.ndarray:
    count = int(np.clip(np.sqrt(_distinct(landmarks)) / 2, 1, MOST_CLUSTERS))
    centres, _ = kmeans(landmarks, count, iter=10, thresh=1e-4, rng=0)
    groups = np.unique(vq(landmarks, centres)[0], return_inverse=True)[1]
    return np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]


def _beside(places: np.ndarray, distances: np.ndarray, reach: float) -> np.ndarray:
    """Move from each photo's nearest landmark towards the next ones, by at most `reach`.

    `places` is photos by neighbours by 2. `distances` has one more neighbour, which weighs nothing.
    """
    weights = distances[:, -1:] - distances[:, :-1] + 1e-9
    offsets = places - places[:, :1]
    offsets *= reach / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), reach + 1e-9)
    return places[:, 0] + np.einsum("pn,pnd->pd", weights / weights.sum(axis=1)[:, None], offsets)
