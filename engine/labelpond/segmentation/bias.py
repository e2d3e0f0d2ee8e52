"""The bias field: the smooth shading that a scanner's coils lay over the tissues' brightness.

Its logarithm is a polynomial, fitted to what the tissue classes leave unexplained (Van Leemput et
al., 1999). Outliers, such as lesions and fluid, get no weight, so they are not flattened away.
"""

from itertools import product

import numpy as np
from numpy.polynomial import legendre

from labelpond.segmentation.volume import Volume

SAMPLES = 20_000
MOST_ROUNDS = 40
SETTLED = 2e-4  # the change in the field's logarithm, over the samples, at which a fit ends
OUTLIER_MADS = 4.5  # three deviations of a Gaussian
RIDGE = 1e-4  # holds the field flat where there are no samples


def bias_field(
    scan: Volume, inside: np.ndarray, classes: int = 1, degree: int = 2, least_gain: float = 0
) -> np.ndarray:
    """Estimate from the voxels `inside` what to divide the scan by, as float32 values near 1.

    `classes` counts the healthy tissues that differ clearly: 1 on FLAIR, 3 on T1. Intensities must
    have their natural zero; a scan with negative tissue is left as it is. The field is a mere
    tilt unless curving it explains `least_gain` of the misfit that a tilt leaves.
    """
    voxels = np.argwhere(inside)
    sample = voxels[:: 1 + len(voxels) // SAMPLES]
    values = scan.data[tuple(sample.T)]
    if not degree or len(values) < 100 or np.percentile(values, 5) <= 0:
        return np.ones(inside.shape, np.float32)
    sample, values = sample[values > 0], values[values > 0]
    extents = zip(inside.shape, voxels.min(axis=0), voxels.max(axis=0), strict=True)
    bases = [_basis(*extent, degree) for extent in extents]
    terms = np.array([term for term in product(range(degree + 1), repeat=3) if sum(term) <= degree])
    design = np.prod([bases[a][sample[:, a]][:, terms[:, a]] for a in range(3)], axis=0)
    orders, logs = terms.sum(axis=1), np.log(values)
    tilt, tilt_misfit = _fit(design[:, orders == 1], logs, classes)
    curve, misfit = _fit(design[:, orders > 0], logs, classes)
    used, fitted = (
        (orders > 0, curve) if misfit < (1 - least_gain) * tilt_misfit else (orders == 1, tilt)
    )
    weights = np.zeros((degree + 1,) * 3, np.float32)
    weights[tuple(terms[used].T)] = fitted
    field = np.exp(np.einsum("abc,xa,yb,zc->xyz", weights, *bases, optimize=True))
    return field / np.median(field[tuple(sample.T)])


def _basis(length: int, first: int, last: int, degree: int) -> np.ndarray:
    """Return Legendre polynomials along one axis, constant beyond `first` and `last`."""
    position = (2 * np.arange(length) - first - last) / max(last - first, 1)
    return legendre.legvander(position.clip(-1, 1), degree).astype(np.float32)


def _fit(design: np.ndarray, logs: np.ndarray, classes: int) -> tuple[np.ndarray, float]:
    """Fit the field and the class levels with Tukey's biweight, and return it with its misfit."""
    levels = np.quantile(logs, (np.arange(classes) + 0.5) / classes)
    weights = np.zeros(design.shape[1])
    for _ in range(MOST_ROUNDS):
        offsets = (logs - design @ weights)[:, None] - levels
        nearest = np.abs(offsets).argmin(axis=1)
        misfit = np.abs(offsets).min(axis=1)
        trust = (1 - (misfit / (OUTLIER_MADS * np.median(misfit) + 1e-9)) ** 2).clip(0) ** 2
        columns = np.column_stack([np.eye(classes)[nearest], design])
        weighted = columns.T * (trust / trust.sum())
        normal = weighted @ columns + RIDGE * np.eye(len(weighted))
        step = np.linalg.solve(normal, weighted @ (logs - levels[nearest]))
        change = np.std(design @ (step[classes:] - weights))
        levels, weights = levels + step[:classes], step[classes:]
        if change < SETTLED:
            break
    return weights, float(np.mean(misfit.clip(max=OUTLIER_MADS * np.median(misfit))))
