"""The training labels that are most likely wrong or missing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelpond.annotation.metrics.answer_key import AnswerKey

MOST_SUSPECTS = 2000
EVIDENCE = 8
# The share of labels assumed to be lost, and as many made up. It sets how the two kinds interleave.
ERROR_RATE = 0.05
LEAST_DOUBT = 0.05
OFFERED_DOUBT = 0.4  # a missing keyword that is this likely is offered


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

    @property
    def offered(self) -> np.ndarray:
        """Return the positions of the labels that are likely enough to be missing to be offered."""
        return np.flatnonzero(~self.given & (self.doubt >= OFFERED_DOUBT))


def doubts(
    probabilities: np.ndarray, key: AnswerKey, completeness: np.ndarray | float = 1.0
) -> np.ndarray:
    """Give, by Bayes' rule, the chance that each cell of the key is an error; 0 if it is unknown.

    A concept has far more photos to be added to than to be lost from, so a label must be much less
    probable to look wrong than an absence must be to look missing.
    """
    truth, lost = key.tags, np.maximum(1 - completeness, ERROR_RATE, dtype=np.float32)
    prevalence = (truth.sum(axis=0) / np.maximum(key.counts, 1)).astype(np.float32)
    # Half of the made-up labels are taken to be of any concept, half to favour the common ones.
    made_up = ERROR_RATE * (prevalence + prevalence.mean()) / 2
    present, absent = probabilities, 1 - probabilities
    mistaken = np.where(truth, made_up * absent, lost * present)
    faithful = np.where(truth, (1 - lost) * present, (1 - made_up) * absent)
    return ~key.unknown * mistaken / (mistaken + faithful)


def find_suspects(
    probabilities: np.ndarray,
    rows: np.ndarray,
    key: AnswerKey,
    neighbours_of: Callable[[np.ndarray], np.ndarray],
    completeness: np.ndarray | float = 1.0,
) -> Suspects:
    """Rank the labels that are most likely wrong or missing.

    `probabilities` are out of sample, for these `rows` of the training set's `key`.

    `neighbours_of` takes positions in `rows`, and returns training rows. Beyond the most
    doubtful labels, every keyword that can be offered for an incomplete concept is kept.
    """
    tags, doubt = key.tags, doubts(probabilities, key[rows], completeness)
    # The only photo of a concept has no others to be judged by.
    doubt[:, tags.sum(axis=0) < 2] = 0
    photos, columns = np.nonzero(doubt > LEAST_DOUBT)
    ranked = np.argsort(-doubt[photos, columns], kind="stable")
    photos, columns = photos[ranked], columns[ranked]
    is_offered = (doubt >= OFFERED_DOUBT) & ~tags[rows] & (completeness < 1)
    kept = is_offered[photos, columns] | (np.arange(len(photos)) < MOST_SUSPECTS)
    photos, columns = photos[kept], columns[kept]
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
