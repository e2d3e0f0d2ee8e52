"""A bootstrap resample is a count for each item, so that no data is copied or sorted again."""

from functools import lru_cache

import numpy as np

DRAWS_AT_ONCE = 1 << 18


@lru_cache(maxsize=1)
def draw_counts(items: int, resamples: int, seed: int) -> np.ndarray:
    """Items by 1 + resamples: how often each was drawn. The first column is the sample itself.

    Equal arguments give equal counts, which is what pairs the runs.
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
