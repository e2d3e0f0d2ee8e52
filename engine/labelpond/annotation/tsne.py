"""t-SNE (van der Maaten and Hinton, 2008). Its repulsion is exact, so it suits thousands."""

import numpy as np
from numba import njit
from scipy import sparse

from labelpond.progress import Progress

PERPLEXITY = 30
STEPS, EARLY_STEPS, EXAGGERATION = 500, 150, 12


def tsne(points: np.ndarray, progress: Progress) -> np.ndarray:
    """Return a position on the plane for each row. The first two columns are the start."""
    affinities = _affinities(points, min(PERPLEXITY, len(points) / 4)).tocoo()
    first, second = affinities.row, affinities.col
    places = np.pad(points, ((0, 0), (0, 2)))[:, :2].T.astype(np.float32, order="C")
    places *= 1e-4 / places[0].std()
    velocity = np.zeros_like(places)
    for step in range(STEPS):
        progress(step / STEPS)
        exaggeration, momentum = (EXAGGERATION, 0.5) if step < EARLY_STEPS else (1, 0.8)
        attraction = _attraction(places, first, second, affinities.data)
        gradient = exaggeration * attraction - _repulsion(places)
        velocity = momentum * velocity - len(points) / exaggeration * gradient
        places += velocity
    return places.T


def nearest_rows(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Return the distances and rows of each query's nearest points, the nearest first."""
    squares = (points**2).sum(axis=1) - 2 * queries @ points.T
    rows = np.argpartition(squares, count - 1, axis=1)[:, :count]
    squares = np.take_along_axis(squares, rows, axis=1) + (queries**2).sum(axis=1, keepdims=True)
    order = squares.argsort(axis=1, kind="stable")
    distances = np.sqrt(np.take_along_axis(squares, order, axis=1).clip(0))
    return distances, np.take_along_axis(rows, order, axis=1)


def _affinities(points: np.ndarray, perplexity: float) -> sparse.csr_array:
    """Give each point a Gaussian over its neighbours, as wide as the perplexity needs."""
    distances, rows = nearest_rows(points, points, min(len(points), int(3 * perplexity) + 1))
    squares = distances[:, 1:].astype(float) ** 2
    squares = (squares - squares[:, :1]) / (squares.mean() or 1)
    log_precision, step = np.zeros((len(points), 1)), 16.0
    for _ in range(20):  # bisection
        shares = np.exp(-np.exp(log_precision) * squares)
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > np.log(perplexity), step := step / 2, -step)
    own = np.arange(len(points)).repeat(shares.shape[1])
    cells = sparse.csr_array((shares.ravel(), (own, rows[:, 1:].ravel())), (len(points),) * 2)
    return (cells + cells.T) / (2 * len(points))


@njit(cache=True, nogil=True)
def _attraction(
    places: np.ndarray, first: np.ndarray, second: np.ndarray, affinities: np.ndarray
) -> np.ndarray:
    forces = np.zeros_like(places)
    for pair in range(len(first)):
        i, j = first[pair], second[pair]
        dx, dy = places[0, i] - places[0, j], places[1, i] - places[1, j]
        pull = affinities[pair] / (1 + dx * dx + dy * dy)
        forces[0, i] += pull * dx
        forces[1, i] += pull * dy
    return forces


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _repulsion(places: np.ndarray) -> np.ndarray:
    x, y, one = places[0], places[1], np.float32(1)
    forces, total = np.empty_like(places), 0.0
    for i in range(len(x)):
        along_x = along_y = kernels = np.float32(0)
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            kernel = one / (one + dx * dx + dy * dy)
            kernels += kernel
            along_x += kernel * kernel * dx
            along_y += kernel * kernel * dy
        forces[0, i], forces[1, i] = along_x, along_y
        total += float(kernels) - 1  # a point does not repel itself
    return (forces / total).astype(np.float32)
