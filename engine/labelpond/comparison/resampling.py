"""Per-concept metrics on bootstrap resamples of the test photos."""

from collections.abc import Callable

import numpy as np
from numba import njit

from labelpond.annotation.metrics.decisions import f_measure
from labelpond.annotation.prediction import Prediction
from labelpond.bootstrap import draw_counts
from labelpond.progress import Progress, unreported

RESAMPLES = 1000


def _average_precision(
    scores: np.ndarray, decided: np.ndarray, truth: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    # Photos below the last positive cannot change AP.
    rows = np.flatnonzero(scores >= scores[truth].min())
    return _walk_ranking(rows[np.argsort(-scores[rows])], scores, truth, counts)


@njit(cache=True, nogil=True, error_model="numpy")
def _walk_ranking(
    order: np.ndarray, scores: np.ndarray, truth: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Return every resample's AP from one pass down the ranking. Tied scores count as one step."""
    width = counts.shape[1]
    seen, hits = np.zeros(width, np.int32), np.zeros(width, np.int32)
    credited, area = np.zeros(width, np.int32), np.zeros(width)
    has_new_hits = False
    for place, photo in enumerate(order):
        drawn = counts[photo]
        for resample in range(width):
            seen[resample] += drawn[resample]
        if truth[photo]:
            has_new_hits = True
            for resample in range(width):
                hits[resample] += drawn[resample]
        ends_tie = place + 1 == len(order) or scores[order[place + 1]] != scores[photo]
        if has_new_hits and ends_tie:
            has_new_hits = False
            for resample in range(width):
                precision = hits[resample] / max(seen[resample], 1)
                area[resample] += (hits[resample] - credited[resample]) * precision
                credited[resample] = hits[resample]
    return area / hits


def _f_measure(
    scores: np.ndarray, decided: np.ndarray, truth: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    sets = (decided & truth, decided, truth)
    return f_measure(*(counts[photos].sum(axis=0, dtype=np.int32) for photos in sets))


# By the key of the concept metric.
RESAMPLERS: dict[str, Callable[..., np.ndarray]] = {"ap": _average_precision, "f": _f_measure}


def resample_concepts(
    prediction: Prediction,
    tags: np.ndarray,
    metric: str,
    resamples: int = RESAMPLES,
    seed: int = 0,
    progress: Progress = unreported,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Return the metric, concepts by 1 + resamples, with the sample itself first.

    It is NaN where no drawn photo has the concept. Photos with the same number in `groups`, from
    `number_groups`, are drawn together.
    """
    drawn = len(tags) if groups is None else int(groups.max()) + 1
    counts = draw_counts(drawn, resamples, seed)
    if drawn < len(tags):
        counts = counts[groups]
    values = np.full((tags.shape[1], counts.shape[1]), np.nan, np.float32)
    arrays = (prediction.scores, prediction.decided, tags)
    for column in np.flatnonzero(tags.any(axis=0)):
        concept = (np.ascontiguousarray(array[:, column]) for array in arrays)
        values[column] = RESAMPLERS[metric](*concept, counts)
        progress((column + 1) / len(values))
    return values
