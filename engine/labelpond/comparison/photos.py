"""Comparing means over concepts, such as mAP, by a paired bootstrap of the test photos.

A resample loses some rare concepts and repeats the photos of others, which shifts its mAP. So
only the resamples' spread is used, around the observed difference.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtr, stdtrit

from labelpond.annotation.prediction import Prediction
from labelpond.bootstrap import CONFIDENCE, FEWEST_ITEMS, number_groups
from labelpond.comparison.difference import Difference, Key, corrected
from labelpond.comparison.resampling import RESAMPLERS, RESAMPLES, resample_concepts
from labelpond.errors import InputError

# Resampling can only keep or drop a concept's one positive photo. That shows 1 / (e - 1) of the
# variance that another photo in its place would bring, and this is the rest.
UNSEEN_VARIANCE = 1 - 1 / (math.e - 1)


def compare_photos(
    predictions: Mapping[Key, Prediction],
    tags: np.ndarray,
    baseline: Key,
    *,
    metric: str = "ap",
    duplicates: Sequence[Hashable] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[Key, Difference]:
    """Return each other run's difference from the baseline, in the mean over concepts.

    `tags` is the truth, photos by concepts, in the order that every prediction has them.

    `metric` is "ap" for mAP, or "f" for macro F. Photos with the same value in `duplicates` are
    drawn together; by default all differ.
    """
    if metric not in RESAMPLERS:
        raise InputError(f"Unknown metric {metric!r}. Choose from: {', '.join(RESAMPLERS)}.")
    layout = (predictions[baseline].concepts, tags.shape)
    if any((each.concepts, each.scores.shape) != layout for each in predictions.values()):
        raise InputError("The truth and every prediction must have the same photos and concepts.")
    tags = np.asarray(tags, bool)
    groups = number_groups(range(len(tags)) if duplicates is None else duplicates)
    if len(groups) != len(tags):
        raise InputError("`duplicates` must have a value for every photo.")
    resampled = {
        key: resample_concepts(each, tags, metric, resamples, seed, groups=groups)
        for key, each in predictions.items()
    }
    return compare_resampled(resampled, tags, groups, baseline)


def compare_resampled(
    resampled: Mapping[Key, np.ndarray], tags: np.ndarray, groups: np.ndarray, baseline: Key
) -> dict[Key, Difference]:
    """Compare the runs' `resample_concepts`, given the `tags` and `groups` that it was given."""
    support, drawn = _groups_with(tags, groups), int(groups.max(initial=-1)) + 1
    seen = support > 0
    return corrected(
        {
            key: replace(
                _mean((each - resampled[baseline])[seen], support[seen], drawn), items=len(tags)
            )
            for key, each in resampled.items()
            if key != baseline
        }
    )


def _groups_with(tags: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Count the groups in which some photo has each concept."""
    rows, columns = tags.nonzero()
    pairs = np.unique(groups[rows] * tags.shape[1] + columns)
    return np.bincount(pairs % tags.shape[1], minlength=tags.shape[1])


def _mean(gaps: np.ndarray, support: np.ndarray, photos: int) -> Difference:
    drawn = ~np.isnan(gaps)
    gaps, concepts = np.where(drawn, gaps, 0), drawn.sum(axis=0)
    means = gaps.sum(axis=0, dtype=float)[concepts > 0] / concepts[concepts > 0]
    if min(photos, support.sum()) < FEWEST_ITEMS:
        return Difference(float(means[0]) if len(means) else None, photos)
    mean = float(means[0])
    unseen = UNSEEN_VARIANCE * np.where(support == 1, gaps[:, 0] - mean, 0) ** 2
    error = math.sqrt(means[1:].var(ddof=1) + unseen.sum() / len(gaps) ** 2)
    if not error:
        return Difference(mean, photos, mean, mean, 0.0 if mean else 1.0)
    freedom = min(photos, support.sum()) - 1
    reach = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
    p = float(2 * stdtr(freedom, -abs(mean) / error))
    return Difference(mean, photos, mean - reach, mean + reach, p)
