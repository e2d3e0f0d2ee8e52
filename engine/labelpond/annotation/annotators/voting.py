"""Neighbours pass their tags on, each with a weight; a concept's score is the sum."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np
from numba import njit

from labelpond.annotation.annotators.thresholds import macro_f_along
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.metrics.decisions import f_measure
from labelpond.arrays import Arrays, within
from labelpond.threads import even_slices, threaded_map

Transfer = Literal["rank", "uniform", "distance"]


def vote_weights(transfer: Transfer, distances: np.ndarray, step: float) -> np.ndarray:
    """Return each neighbour's vote, from 1 for the nearest down. None depends on how many vote.

    "distance" is 1/rank with ranks measured in `step`s of distance beyond the nearest.
    """
    if transfer == "uniform":
        return np.ones(distances.shape)
    if transfer == "distance":
        return 1 / (1 + (distances.astype(np.float64) - distances[:, :1]) / step)
    return np.tile(1 / np.arange(1, distances.shape[1] + 1), (len(distances), 1))


def first_step(distances: np.ndarray) -> float:
    """Return how much farther the second neighbour is than the first, on average."""
    return float(np.ptp(distances[:, :2], axis=1).mean()) or 1.0


class TagLists(NamedTuple):
    """Sparse tags: those of photo i are `columns[starts[i] : starts[i + 1]]`."""

    starts: np.ndarray
    columns: np.ndarray

    @classmethod
    def of(cls, tags: np.ndarray) -> "TagLists":
        rows, columns = np.nonzero(tags)
        return cls(np.searchsorted(rows, np.arange(len(tags) + 1)), columns.astype(np.int32))


class Votes(NamedTuple):
    """`rows` and `weights` are photos by neighbours, nearest first. Weights are positive."""

    rows: np.ndarray
    weights: np.ndarray
    tags: TagLists  # of the photos that `rows` points to

    def scores(self, k: int, concepts: int) -> np.ndarray:
        """Return the scores from the first `k` neighbours, photos by concepts."""
        return _sum_votes(self, k, concepts)

    def mean_f(self, truth: np.ndarray, ks: np.ndarray, ts: np.ndarray) -> np.ndarray:
        """Return F, averaged over the concepts in `truth`, for the ascending `ks` by `ts`."""

        def count(photos: slice) -> np.ndarray:
            part = Votes(self.rows[photos], self.weights[photos], self.tags)
            return _count_passes(part, truth[photos], ks, ts.astype(np.float32))

        shares = even_slices(len(truth), most=len(truth))
        with threaded_map(len(shares)) as each:
            passed = reduce(np.add, each(count, shares))
        # A score that reaches a threshold reaches all lower ones.
        false_alarms, hits = np.flip(np.flip(passed, -1).cumsum(-1), -1)[..., 1:]
        support = truth.sum(axis=0)
        return f_measure(hits, hits + false_alarms, support[:, None])[:, support > 0].mean(axis=1)


@dataclass(frozen=True)
class NeighbourVoting:
    """Neighbours vote for their tags, and abstain on concepts that they were never asked about."""

    votes: Votes
    unknown: TagLists | None  # each voter's unknown concepts; None if there are none

    @classmethod
    def of(cls, rows: np.ndarray, weights: np.ndarray, voters: Arrays) -> "NeighbourVoting":
        """Read the voters from `OrderedPhotos.voter_arrays`."""
        votes = Votes(rows, weights, TagLists(voters["starts"], voters["columns"]))
        unknown = within("unknown", voters)
        return cls(votes, TagLists(**unknown) if unknown else None)

    def abstentions(self, k: int, concepts: int) -> np.ndarray:
        """Sum the weights of those that abstain, photos by concepts."""
        if self.unknown is None:
            return np.zeros((len(self.votes.rows), concepts), np.float32)
        return self.votes._replace(tags=self.unknown).scores(k, concepts)

    def scores(self, k: int, concepts: int) -> np.ndarray:
        """Sum the votes, with the weight of those that abstain shared among the others."""
        scores = self.votes.scores(k, concepts)
        if self.unknown is not None:
            total = self.votes.weights[:, :k].sum(axis=1, keepdims=True).astype(np.float32)
            scores *= total / np.maximum(total - self.abstentions(k, concepts), 1e-6)
        return scores

    def mean_ap(self, key: AnswerKey, k: int) -> float:
        return key.mean_ap(self.scores(k, key.tags.shape[1]))

    def mean_f(self, key: AnswerKey, ks: np.ndarray, ts: np.ndarray) -> np.ndarray:
        """Give macro F for each of the ascending `ks` by `ts`."""
        if self.unknown is None:
            return self.votes.mean_f(key.tags, ks, ts)
        # With abstentions a score can fall as k grows, so the running count cannot be used.
        by_k = (key.unknown_last(self.scores(k, key.tags.shape[1])) for k in ks)
        return np.array([macro_f_along(scores, key.tags, ts.astype(np.float32)) for scores in by_k])


@njit(cache=True, nogil=True)
def _sum_votes(votes: Votes, k: int, concepts: int) -> np.ndarray:
    """Sum the votes in float64 and round once, so that 1/3 + 1/6 ties with 1/2."""
    scores = np.empty((len(votes.rows), concepts), np.float32)
    totals, voted = np.empty(concepts), np.empty(concepts, np.int32)
    for photo in range(len(scores)):
        totals[:] = 0
        _add_votes(votes, photo, 0, k, totals, voted, 0)
        for concept in range(concepts):  # assigning the whole row takes seconds to compile
            scores[photo, concept] = totals[concept]
    return scores


@njit(cache=True, nogil=True)
def _count_passes(votes: Votes, truth: np.ndarray, ks: np.ndarray, ts: np.ndarray) -> np.ndarray:
    """Count non-zero scores by truth, k, concept and the number of thresholds that they reach."""
    concepts = truth.shape[1]
    counts = np.zeros((2, len(ks), concepts, len(ts) + 1), np.int32)
    totals, voted = np.empty(concepts), np.empty(concepts, np.int32)
    reached = np.empty(concepts, np.int32)
    for photo in range(len(truth)):
        totals[:], reached[:], count = 0, 0, 0
        for step, k in enumerate(ks):
            count = _add_votes(votes, photo, ks[step - 1] if step else 0, k, totals, voted, count)
            for concept in voted[:count]:
                # Scores only grow with k, so the search goes on from where it stopped.
                score, level = np.float32(totals[concept]), reached[concept]
                while level < len(ts) and score >= ts[level]:
                    level += 1
                reached[concept] = level
                counts[int(truth[photo, concept]), step, concept, level] += 1
    return counts


@njit(cache=True, nogil=True, inline="always")
def _add_votes(
    votes: Votes,
    photo: int,
    start: int,
    stop: int,
    totals: np.ndarray,
    voted: np.ndarray,
    count: int,
) -> int:
    """Add a range of neighbours to `totals`. `voted[:count]` lists the concepts with any vote."""
    for rank in range(start, stop):
        row = votes.rows[photo, rank]
        for index in range(votes.tags.starts[row], votes.tags.starts[row + 1]):
            concept = votes.tags.columns[index]
            if totals[concept] == 0:
                voted[count] = concept
                count += 1
            totals[concept] += votes.weights[photo, rank]
    return count
