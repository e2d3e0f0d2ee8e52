"""Holding out a test set where the labels give none."""

import numpy as np


def stratified_test_rows(tags: np.ndarray, test_share: float, seed: int) -> np.ndarray:
    """A bool for each photo, such that every concept has about `test_share` of its photos held out.

    The rarest concepts are dealt first, since they have the least room for error, and each keeps
    a training photo.
    """
    random = np.random.default_rng(seed)
    held_out, dealt = np.zeros((2, len(tags)), bool)
    groups = sorted((np.flatnonzero(column) for column in tags.T), key=len)
    owed = 0.0  # rounding, carried on so that many small groups still add up to the share
    for rows in [*groups, np.arange(len(tags))]:
        free = random.permutation(rows[~dealt[rows]])
        held = int(held_out[rows].sum())
        wanted = test_share * len(rows) - held
        count = int(np.clip(round(wanted + owed), 0, max(0, min(len(free), len(rows) - held - 1))))
        owed = float(np.clip(owed + wanted - count, -0.5, 0.5))
        held_out[free[:count]] = True
        dealt[free] = True
    if test_share > 0 and len(tags) > 1 and not held_out.any():
        held_out[random.integers(len(tags))] = True
    return held_out
