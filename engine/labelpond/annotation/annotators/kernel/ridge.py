"""Kernel ridge regression on unit vectors, with each row's leave-one-out value in closed form."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cholesky, get_lapack_funcs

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
    """The Gaussian kernel of unit vectors, computed in place."""
    cosines -= 1
    cosines *= sharpness
    return np.exp(cosines, out=cosines)


def solve_exactly(gram: np.ndarray, targets: np.ndarray, penalty: float) -> Regression:
    """Every row is a landmark: cubic in the rows. Overwrites `gram`."""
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
    """Nyström's form: two passes over the rows, in memory that does not grow with them."""
    anchors = anchors.astype(np.float32)
    kept: dict[int, np.ndarray] = {}

    def blocks(progress: Progress) -> Iterator[tuple[slice, np.ndarray]]:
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

    # Summing squares of the kernel squares its condition number, which float32 cannot hold.
    system = kernel(anchors @ anchors.T, sharpness).astype(np.float64)
    system *= penalty
    system[np.diag_indices_from(system)] += JITTER
    moments = np.zeros((len(anchors), targets.shape[1]))
    for rows, block in blocks(between(progress, 0, 0.7)):
        # In place, and only the triangle that `_inverse_root` reads.
        system = blas.dsyrk(1, block.T, beta=1, c=system.T, lower=True, overwrite_c=True).T
        moments += block.T @ targets[rows]
    root = _inverse_root(system)
    weights, root = _inverse_times(root, moments).astype(np.float32), root.astype(np.float32)
    held_out = np.empty_like(targets)
    for rows, block in blocks(between(progress, 0.7, 1)):
        errors = targets[rows] - block @ weights
        whitened = blas.strmm(1, root, block.T, lower=True, overwrite_b=True)
        leverages = np.einsum("ij,ij->j", whitened, whitened)
        held_out[rows] = targets[rows] - errors / (1 - leverages)[:, None]
    return Regression(weights, held_out)


def regress(
    vectors: np.ndarray, anchors: np.ndarray, weights: np.ndarray, sharpness: float
) -> np.ndarray:
    """In float64, since float32 sums would depend on a photo's place in the batch."""
    anchors, weights = anchors.astype(np.float64), weights.astype(np.float64)
    blocks = np.split(vectors, range(ROWS_AT_ONCE, len(vectors), ROWS_AT_ONCE))
    values = [kernel(block @ anchors.T, sharpness) @ weights for block in blocks]
    return np.concatenate(values, dtype=np.float32)


def choose_landmarks(tags: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Ascending rows, drawn so that rare concepts keep nearly all of their photos."""
    rarity = tags @ (1 / np.maximum(tags.sum(axis=0), 1))
    keys = np.random.default_rng(seed).exponential(size=len(tags)) / (rarity + rarity.mean())
    return np.sort(np.argsort(keys)[:count])


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """The lower triangle R for which RᵀR inverts a symmetric `matrix`, which is overwritten."""
    factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[0]


def _inverse_times(root: np.ndarray, right: np.ndarray) -> np.ndarray:
    return blas.dtrmm(1, root, blas.dtrmm(1, root, right, lower=True), lower=True, trans_a=True)
