"""The training labels that are most likely wrong or missing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MOST_SUSPECTS = 2000
EVIDENCE = 8
# The share of labels assumed to be lost, and as many made up. It sets how the two kinds interleave.
ERROR_RATE = 0.05
LEAST_DOUBT = 0.05


@dataclass(frozen=True)
class Suspects:
    """One entry for each pair of a training photo and a concept, the likeliest error first."""

    rows: np.ndarray  # of the training set as it was passed to `fit`
    columns: np.ndarray  # of the fit's concepts
    given: np.ndarray  # True for a label that may be wrong, False for one that may be missing
    probability: np.ndarray  # of the concept, judged from the other photos
    doubt: np.ndarray  # the chance that this is an error
    neighbours: np.ndarray  # suspects by training rows, nearest first
    tagged: np.ndarray  # suspects by neighbours: whether that neighbour has the concept

    def __len__(self) -> int:
        return len(self.rows)


def doubts(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """By Bayes' rule, the chance that each cell of `truth` is an error.

    A concept has far more photos to be added to than to be lost from, so a label must be much less
    probable to look wrong than an absence must be to look missing.
    """
    prevalence = truth.mean(axis=0, dtype=np.float32)
    # Half of the made-up labels are taken to be of any concept, half to favour the common ones.
    made_up = ERROR_RATE * (prevalence + prevalence.mean()) / 2
    present, absent = probabilities, 1 - probabilities
    mistaken = np.where(truth, made_up * absent, ERROR_RATE * present)
    faithful = np.where(truth, (1 - ERROR_RATE) * present, (1 - made_up) * absent)
    return mistaken / (mistaken + faithful)


def find_suspects(
    probabilities: np.ndarray,
    rows: np.ndarray,
    tags: np.ndarray,
    neighbours_of: Callable[[np.ndarray], np.ndarray],
) -> Suspects:
    """`probabilities` are out of sample, for these `rows` of the training set's `tags`.

    `neighbours_of` takes positions in `rows`, and returns training rows.
    """
    doubt = doubts(probabilities, tags[rows])
    # The only photo of a concept has no others to be judged by.
    doubt[:, tags.sum(axis=0) < 2] = 0
    photos, columns = np.nonzero(doubt > LEAST_DOUBT)
    ranked = np.argsort(-doubt[photos, columns], kind="stable")[:MOST_SUSPECTS]
    photos, columns = photos[ranked], columns[ranked]
    distinct, repeats = np.unique(photos, return_inverse=True)
    neighbours = neighbours_of(distinct)[repeats, :EVIDENCE]
    return Suspects(
        rows[photos].astype(np.int32),
        columns.astype(np.int32),
        tags[rows[photos], columns],
        probabilities[photos, columns].astype(np.float32),
        doubt[photos, columns].astype(np.float32),
        neighbours.astype(np.int32),
        tags[neighbours, columns[:, None]],
    )
