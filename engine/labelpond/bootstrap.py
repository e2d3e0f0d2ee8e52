"""Bootstrap resamples, and the one method behind every interval of a mean over cases.

A resample is a count for each item, so that no data is copied or sorted again. Items that are not
independent, such as one patient's scans, form a group and are drawn together.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import stdtr, stdtrit

CONFIDENCE = 0.95
# With fewer independent photos or patients, even a clean sweep could be luck, so there is no test.
FEWEST_ITEMS = 6
DRAWS_AT_ONCE = 1 << 18


@lru_cache(maxsize=1)
def draw_counts(items: int, resamples: int, seed: int) -> np.ndarray:
    """Return how often each item was drawn, items by 1 + resamples.

    The first column is the sample itself. Equal arguments give equal counts, which is what pairs
    the runs.
    """
    random, counts = np.random.default_rng(seed), np.ones((items, 1 + resamples), np.uint8)
    step = max(1, DRAWS_AT_ONCE // items)
    for start in range(1, 1 + resamples, step):
        block = counts[:, start : start + step]
        width = block.shape[1]
        drawn = random.integers(items, size=block.shape) * width + np.arange(width)
        block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
    counts.flags.writeable = False
    return counts


def number_groups(groups: Sequence[Hashable]) -> np.ndarray:
    """Return each item's group as a number from 0, in the order in which the groups first occur."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.intp)


@dataclass(frozen=True)
class MeanInterval:
    low: float
    high: float
    p: float  # two-sided, against a true mean of zero


def mean_interval(
    values: np.ndarray, groups: np.ndarray, resamples: int, seed: int = 0
) -> MeanInterval | None:
    """Return the mean's 95% interval by the symmetric studentised bootstrap of whole groups.

    `groups` is from `number_groups`, with one number for each value. With fewer than FEWEST_ITEMS
    groups the result is None. Dice is skewed, and there are often only ten or twenty patients.
    There the percentile bootstrap can cover as little as 82% of the time, and Student's t 89%.
    """
    sizes = np.bincount(groups)
    count = len(sizes)
    if count < FEWEST_ITEMS:
        return None
    mean = float(values.mean())
    residuals = np.bincount(groups, values - mean)
    error = float(np.sqrt(count / (count - 1) * (residuals @ residuals))) / len(values)
    if not error:
        return MeanInterval(mean, mean, 0.0 if mean else 1.0)
    resampled = _absolute_t(residuals / error, sizes, _float_counts(count, resamples, seed))
    # Never bolder than Student's t, which is exact for normal values.
    critical = max(np.quantile(resampled, CONFIDENCE), stdtrit(count - 1, (1 + CONFIDENCE) / 2))
    observed = abs(mean) / error
    beyond = (1 + np.count_nonzero(resampled >= observed)) / (1 + resamples)
    p = max(beyond, 2 * stdtr(count - 1, -observed))
    return MeanInterval(float(mean - critical * error), float(mean + critical * error), float(p))


def _absolute_t(residuals: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return |t| for each resample, from the groups' summed residuals in standard errors."""
    count = len(sizes)
    terms = np.array([sizes, residuals, residuals**2, residuals * sizes, sizes**2], float)
    items, sums, squares, products, size_squares = terms @ counts
    shift = sums / items
    spread = (squares - 2 * shift * products + shift**2 * size_squares).clip(0)
    variances = count / (count - 1) * spread / items**2
    # The small term keeps t finite in a resample whose items all have one value.
    return np.abs(shift) / np.sqrt(variances + 1 / count**2)


@lru_cache(maxsize=2)
def _float_counts(items: int, resamples: int, seed: int) -> np.ndarray:
    """Return the resamples' counts as floats.

    They are cached because a summary asks once for every metric, and converting costs the most.
    """
    return draw_counts(items, resamples, seed)[:, 1:].astype(float)
