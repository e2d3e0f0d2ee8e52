"""Kernel PDA's verdict on its own training photos, each judged from all the others."""

from dataclasses import dataclass

import numpy as np

from labelpond.annotation.annotators.kernel.calibration import Opinions
from labelpond.annotation.annotators.kernel.votes import VOTERS, agreeing_votes
from labelpond.annotation.annotators.logistic import as_probabilities, base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.annotators.voting import TagLists
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.suspects import MOST_SUSPECTS, Suspects, doubts, find_suspects
from labelpond.progress import Progress

CALIBRATION_PHOTOS = 5000


@dataclass(frozen=True)
class Validation:
    coefficients: np.ndarray  # of the calibration
    probabilities: np.ndarray  # of a random sample of the photos
    truth: np.ndarray  # of the same
    suspects: Suspects  # among all of them


def validate(
    ordered: OrderedPhotos,
    fused: np.ndarray,
    held_out: np.ndarray,
    names: np.ndarray,
    progress: Progress,
) -> Validation:
    """Finding every photo's voters would be quadratic, so only a sample's and the odd ones' are."""
    sample = ordered.sample(CALIBRATION_PHOTOS)
    places = (
        sample if len(sample) == len(fused) else np.union1d(sample, _odd(held_out, ordered.tags))
    )
    found = ordered.neighbours(places, fused, DISTANCES["cosine"], VOTERS, progress)
    values, names = held_out[places], names[places]
    votes = agreeing_votes(values, found, TagLists.of(ordered.tags))
    sampled, truth, odds = np.isin(places, sample), ordered.tags[sample], base_odds(ordered.tags)
    coefficients = Opinions(values[sampled], votes[sampled], names[sampled]).calibrate(truth, odds)
    probabilities = Opinions(values, votes, names).probabilities(coefficients, odds)
    rows, neighbours = ordered.order[places], ordered.order[found.rows]
    suspects = find_suspects(probabilities, rows, ordered.training.tags, neighbours.__getitem__)
    return Validation(coefficients, probabilities[sampled], truth, suspects)


def _odd(held_out: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """The places whose labels the regression alone doubts most."""
    doubt = doubts(as_probabilities(held_out, tags), tags).max(axis=1)
    return np.argsort(-doubt, kind="stable")[: 2 * MOST_SUSPECTS]
