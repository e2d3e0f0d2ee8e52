"""Kernel PDA's verdict on its own training photos, each judged from all the others."""

from dataclasses import dataclass

import numpy as np

from labelpond.annotation.annotators.kernel.calibration import Predictors
from labelpond.annotation.annotators.kernel.votes import VOTERS, agreeing_votes
from labelpond.annotation.annotators.logistic import as_probabilities, base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.annotation.suspects import MOST_SUSPECTS, Suspects, doubts, find_suspects
from labelpond.progress import Progress

CALIBRATION_PHOTOS = 5000


@dataclass(frozen=True)
class Validation:
    coefficients: np.ndarray  # of the calibration
    completeness: np.ndarray  # for each concept, the share of its photos that have the label
    probabilities: np.ndarray  # of a random sample of the photos
    key: AnswerKey  # of the same
    suspects: Suspects  # among all of them


def validate(
    ordered: OrderedPhotos,
    fused: np.ndarray,
    held_out: np.ndarray,
    names: np.ndarray,
    progress: Progress,
) -> Validation:
    """Calibrate on leave-one-out values, and find the suspect labels.

    Finding every photo's voters is quadratic, so it is done for a sample and the most doubted.

    With incomplete labels every photo is judged, since any of them may lack a keyword.
    """
    sample, key = ordered.sample(CALIBRATION_PHOTOS), ordered.key
    absent_shares = ordered.training.absent_shares
    if len(sample) == len(fused) or absent_shares.any():
        places = np.arange(len(fused))
    else:
        places = np.union1d(sample, _most_doubted(held_out, key))
    found = ordered.neighbours(places, fused, DISTANCES["cosine"], VOTERS, progress)
    votes = agreeing_votes(held_out[places], found, ordered.voter_arrays)
    predictors = Predictors(held_out[places], votes, names[places], base_odds(key))
    completeness = predictors.completeness(key[places], absent_shares)
    predictors, sampled = predictors.completed(completeness), np.isin(places, sample)
    coefficients = predictors[sampled].calibrate(key[sample], completeness)
    probabilities = predictors.probabilities(coefficients)
    rows, neighbours = ordered.order[places], ordered.order[found.rows]
    suspects = find_suspects(
        probabilities, rows, ordered.training.key, neighbours.__getitem__, completeness
    )
    return Validation(coefficients, completeness, probabilities[sampled], key[sample], suspects)


def _most_doubted(held_out: np.ndarray, key: AnswerKey) -> np.ndarray:
    """Find the places whose labels the regression alone doubts most."""
    doubt = doubts(as_probabilities(held_out, key), key).max(axis=1)
    return np.argsort(-doubt, kind="stable")[: 2 * MOST_SUSPECTS]
