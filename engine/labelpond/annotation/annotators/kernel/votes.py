"""Neighbours vote, and those whose tags agree with the regression count most.

Tags thus arrive in the company that they keep in the training set, which helps rare ones.
"""

import numpy as np
from numba import njit
from scipy.special import softmax

from labelpond.annotation.annotators.voting import NeighbourVoting, TagLists
from labelpond.annotation.neighbours import Neighbours
from labelpond.arrays import Arrays

VOTERS = 64
# A voter's log weight, per unit of the cosine between the photos and between their tags.
BY_APPEARANCE = 15
BY_TAGS = 6
RARITY = 0.25  # a concept counts in the second cosine as its photos to the minus this


def agreeing_votes(scores: np.ndarray, found: Neighbours, voters: Arrays) -> np.ndarray:
    """Return each concept's share of the vote, photos by concepts. `found` has cosine distances.

    A voter that was never asked about a concept goes along with the regression's `scores`.
    """
    tags = TagLists(voters["starts"], voters["columns"])
    importance = np.maximum(np.bincount(tags.columns, minlength=scores.shape[1]), 1) ** -RARITY
    importance *= voters.get("in_core", True)  # as when the votes were calibrated
    unit_scores = np.maximum(scores, 0) * importance
    unit_scores /= np.linalg.norm(unit_scores, axis=1, keepdims=True) + 1e-9
    agreement = _tag_cosines(unit_scores, found.rows, tags, importance)
    weights = softmax(BY_TAGS * agreement - BY_APPEARANCE * found.distances, axis=1)
    voting = NeighbourVoting.of(found.rows, weights, voters)
    k, concepts = found.rows.shape[1], scores.shape[1]
    shares = voting.votes.scores(k, concepts)
    if voting.unknown is not None:
        shares += voting.abstentions(k, concepts) * scores.clip(0, 1)
    return shares


@njit(cache=True, nogil=True)
def _tag_cosines(
    unit_scores: np.ndarray, rows: np.ndarray, tags: TagLists, importance: np.ndarray
) -> np.ndarray:
    """Return the cosines between each photo's unit vector of scores and its voters' tags."""
    cosines = np.empty(rows.shape)
    for photo in range(len(rows)):
        for rank, row in enumerate(rows[photo]):
            product, square = 0.0, 1e-18
            for concept in tags.columns[tags.starts[row] : tags.starts[row + 1]]:
                product += unit_scores[photo, concept] * importance[concept]
                square += importance[concept] ** 2
            cosines[photo, rank] = product / np.sqrt(square)
    return cosines
