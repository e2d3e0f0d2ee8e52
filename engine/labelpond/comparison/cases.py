"""Comparing means over cases, by a paired bootstrap of the patients."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import compress

import numpy as np

from labelpond.bootstrap import mean_interval, number_groups
from labelpond.comparison.difference import Difference, Key, corrected, least_p
from labelpond.errors import InputError

RESAMPLES = 5000


def compare_cases(
    values: Mapping[Key, Sequence[float | None]],
    baseline: Key,
    *,
    patients: Sequence[Hashable] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[Key, Difference]:
    """Return each other run's difference from the baseline, in the mean over cases.

    `values` has each run's metric for the same cases, in the same order.

    `patients` names each case's patient, whose cases are drawn together; by default all differ.
    A case with None (undefined) in a run or the baseline is left out for that pair.
    """
    if patients is None:
        patients = range(len(values[baseline]))
    if any(len(each) != len(patients) for each in values.values()):
        raise InputError("Every run must have a value, or None, for the same cases.")
    arrays = {key: np.array(each, float) for key, each in values.items()}
    gaps = {key: each - arrays[baseline] for key, each in arrays.items() if key != baseline}
    return corrected({key: _mean(each, patients, resamples, seed) for key, each in gaps.items()})


def _mean(gaps: np.ndarray, patients: Sequence[Hashable], resamples: int, seed: int) -> Difference:
    is_defined = ~np.isnan(gaps)
    gaps, groups = gaps[is_defined], number_groups(list(compress(patients, is_defined)))
    mean = float(gaps.mean()) if len(gaps) else None
    if not (interval := mean_interval(gaps, groups, resamples, seed)):
        return Difference(mean, len(gaps))
    floor = least_p(int(np.count_nonzero(np.bincount(groups, gaps))))
    return Difference(mean, len(gaps), interval.low, interval.high, max(interval.p, floor))
