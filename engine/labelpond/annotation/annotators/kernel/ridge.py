"""Kernel ridge regression on unit vectors, with each row's leave-one-out value in closed form."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cholesky, get_lapack_funcs

from labelpond.annotation.blocks import blocks
from labelpond.progress import Progress, between

ROWS_AT_ONCE = 2048
VALUES_KEPT = 2**27  # of the kernel, 512 MB, so that the second pass need not compute them again
JITTER = 1e-3  # keeps near copies among the landmarks from making a singular matrix


@dataclass(frozen=True)
class Regression:
    """A photo's values are its kernel with the landmarks, times the weights."""

    weights: np.ndarray  # landmarks by targets
    held_out: np.ndarray  # rows by targets: what a fit to all the other rows would give


def kernel(cosines: np.ndarray, sharpness: float) -> np.ndarray:
    """Return the Gaussian kernel of unit vectors, computed in place."""
    cosines -= 1
    cosines *= sharpness
    return np.exp(cosines, out=cosines)


def solve_exactly(gram: np.ndarray, targets: np.ndarray, penalty: float) -> Regression:
    """Solve with every row as a landmark, in time cubic in the rows. `gram` is overwritten."""
    gram[np.diag_indices_from(gram)] += penalty
    root = _inverse_root(gram)
    weights = root.T @ (root @ targets)
    return Regression(weights, targets - weights / np.einsum("ij,ij->j", root, root)[:, None])


def solve_low_rank(
    vectors: np.ndarray,
    targets: np.ndarray,
    anchors: np.ndarray,
    sharpness: float,
    penalty: float,
    progress: Progress,
) -> Regression:
    """Solve by Nyström's method, in two passes whose memory does not grow with the rows."""
    anchors = anchors.astype(np.float32)
    kept: dict[int, np.ndarray] = {}

    def kernels(progress: Progress) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            if start in kept:
                block = kept.pop(start)
            else:
                block = kernel(vectors[rows].astype(np.float32) @ anchors.T, sharpness)
                if rows.stop * len(anchors) <= VALUES_KEPT:
                    kept[start] = block
            yield rows, block
            progress(start / len(vectors))

    system = _penalties(anchors, sharpness, penalty)
    moments = np.zeros((len(anchors), targets.shape[1]))
    for rows, block in kernels(between(progress, 0, 0.7)):
        system = _add_squares(system, block)
        moments += block.T @ targets[rows]
    root = _inverse_root(system)
    weights, root = _inverse_times(root, moments).astype(np.float32), root.astype(np.float32)
    held_out = np.empty_like(targets)
    for rows, block in kernels(between(progress, 0.7, 1)):
        errors = targets[rows] - block @ weights
        whitened = blas.strmm(1, root, block.T, lower=True, overwrite_b=True)
        leverages = np.einsum("ij,ij->j", whitened, whitened)
        held_out[rows] = targets[rows] - errors / (1 - leverages)[:, None]
    return Regression(weights, held_out)


def solve_streamed(
    batches: Iterable[tuple[np.ndarray, Callable[[slice], np.ndarray]]],
    columns: int,
    anchors: np.ndarray,
    sharpness: float,
    penalty: float,
) -> np.ndarray:
    """Give the weights of `solve_low_rank`, from one pass that never holds all the targets.

    A batch is some rows' vectors, and a function that gives their targets in a slice of columns.
    """
    anchors = anchors.astype(np.float32)
    system = _penalties(anchors, sharpness, penalty)
    weights = np.zeros((len(anchors), columns), np.float32)  # until the end, the moments
    bands = blocks(columns, len(anchors))
    for vectors, targets in batches:
        block = kernel(vectors.astype(np.float32) @ anchors.T, sharpness)
        system = _add_squares(system, block)
        for band in bands:
            weights[:, band] += block.T @ targets(band)
    root = _inverse_root(system)
    for band in bands:
        weights[:, band] = _inverse_times(root, weights[:, band])
    return weights


def regress(
    vectors: np.ndarray, anchors: np.ndarray, weights: np.ndarray, sharpness: float
) -> np.ndarray:
    """Return the regression's values for `vectors`.

    They are summed in float64, since float32 sums would depend on a photo's place in the batch.
    """
    anchors = anchors.astype(np.float64)
    values = np.empty((len(vectors), weights.shape[1]), np.float32)
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        block = kernel(vectors[rows] @ anchors.T, sharpness)
        for band in blocks(weights.shape[1], len(weights)):
            values[rows, band] = block @ weights[:, band].astype(np.float64)
    return values


def choose_landmarks(tags: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return ascending rows, drawn so that rare concepts keep nearly all of their photos."""
    rarity = tags @ (1 / np.maximum(tags.sum(axis=0), 1))
    keys = np.random.default_rng(seed).exponential(size=len(tags)) / (rarity + rarity.mean())
    return np.sort(np.argsort(keys)[:count])


def _penalties(anchors: np.ndarray, sharpness: float, penalty: float) -> np.ndarray:
    # Summing squares of the kernel squares its condition number, which float32 cannot hold.
    system = kernel(anchors @ anchors.T, sharpness).astype(np.float64)
    system *= penalty
    system[np.diag_indices_from(system)] += JITTER
    return system


def _add_squares(system: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Add them in place, and only to the triangle that `_inverse_root` reads."""
    return blas.dsyrk(1, block.T, beta=1, c=system.T, lower=True, overwrite_c=True).T


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """Return the lower triangle R whose RᵀR inverts a symmetric `matrix`, which is overwritten."""
    factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[0]


def _inverse_times(root: np.ndarray, right: np.ndarray) -> np.ndarray:
    return blas.dtrmm(1, root, blas.dtrmm(1, root, right, lower=True), lower=True, trans_a=True)
