"""Comparing means over cases, by the symmetric studentised bootstrap.

Differences in Dice are skewed, and there are often only ten or twenty. There the percentile
bootstrap's 95% intervals can cover as little as 82% of the time, and Student's 89%.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from labelpond.comparison.counts import draw_counts
from labelpond.comparison.difference import (
    CONFIDENCE,
    FEWEST_ITEMS,
    Difference,
    Key,
    corrected,
    least_p,
)
from labelpond.errors import InputError

RESAMPLES = 5000


def compare_cases(
    values: Mapping[Key, Sequence[float | None]],
    baseline: Key,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[Key, Difference]:
    """`values` has each run's metric for the same cases, in the same order.

    A case with None (undefined) in a run or the baseline is left out for that pair.
    """
    if len(set(map(len, values.values()))) > 1:
        raise InputError("Every run must have a value, or None, for the same cases.")
    arrays = {key: np.array(each, float) for key, each in values.items()}
    gaps = {key: each - arrays[baseline] for key, each in arrays.items() if key != baseline}
    return corrected({k: _mean(each[~np.isnan(each)], resamples, seed) for k, each in gaps.items()})


def _mean(gaps: np.ndarray, resamples: int, seed: int) -> Difference:
    cases = len(gaps)
    if cases < FEWEST_ITEMS:
        return Difference(float(gaps.mean()) if cases else None, cases)
    mean, error = float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(cases))
    floor = least_p(int(np.count_nonzero(gaps)))
    if not error:
        return Difference(mean, cases, mean, mean, floor)
    resampled = _absolute_t((gaps - mean) / error, draw_counts(cases, resamples, seed)[:, 1:])
    # Never bolder than Student's t, which is exact for normal differences.
    reach = max(np.quantile(resampled, CONFIDENCE), stdtrit(cases - 1, (1 + CONFIDENCE) / 2))
    observed = abs(mean) / error
    beyond = (1 + np.count_nonzero(resampled >= observed)) / (1 + resamples)
    p = float(max(beyond, 2 * stdtr(cases - 1, -observed), floor))
    return Difference(mean, cases, float(mean - reach * error), float(mean + reach * error), p)


def _absolute_t(standardised: np.ndarray, counts: np.ndarray) -> np.ndarray:
    cases = len(standardised)
    means, squares = np.einsum("kc,cr->kr", [standardised, standardised**2], counts) / cases
    variances = (squares - means**2).clip(0) / (cases - 1)
    # The small term keeps t finite in a resample whose cases all have one value.
    return np.abs(means) / np.sqrt(variances + 1 / cases**2)
