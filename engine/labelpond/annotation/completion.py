"""Filling the gaps in the training photos' own labels."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from labelpond.annotation.annotators.base import Fit
from labelpond.annotation.labels import Answer, Labels
from labelpond.annotation.prediction import Prediction


def as_incomplete(labels: Labels, photos: np.ndarray) -> Labels:
    """Take the absent tags of the chosen photos (a mask of bools) as ABSENT, not as NO."""
    weakened = np.where(labels.defaults == Answer.NO, np.int8(Answer.ABSENT), labels.defaults)
    return replace(
        labels,
        defaults=np.vstack([labels.defaults, weakened]),
        default_rows=labels.default_rows + photos * len(weakened),
    )


def has_gaps(labels: Labels, fit: Fit) -> np.ndarray:
    """Tell for each photo whether it lacks a YES or NO for any of the fit's concepts."""
    return _answers(labels, fit).min(axis=1) < Answer.NO


def missing_tags(labels: Labels, fit: Fit) -> sparse.csr_array:
    """Give the chance of each absent keyword that is worth offering, photos by the fit's concepts.

    `labels` are those of the training photos, each of which the fit judged from all the others.
    """
    shape = (len(labels), len(fit.concepts))
    if (suspects := fit.suspects) is None or not len(labels):
        return sparse.csr_array(shape, dtype=np.float32)
    rows, columns = suspects.rows[suspects.offered], suspects.columns[suspects.offered]
    is_open = _answers(labels, fit)[rows, columns] < Answer.NO
    chances = suspects.doubt[suspects.offered][is_open]
    return sparse.csr_array((chances, (rows[is_open], columns[is_open])), shape)


def completed(
    prediction: Prediction, training_rows: np.ndarray, labels: Labels, fit: Fit
) -> Prediction:
    """Make the tags of training photos their answers, with the gaps filled.

    `training_rows` gives each predicted photo's row in the training `labels`, or -1. A fit learns
    that its own photos lack their missing keywords, so those come from `missing_tags`.
    """
    own = np.flatnonzero(training_rows >= 0)
    if not len(own):
        return prediction
    answers = _answers(labels.take(training_rows[own]), fit)
    offered = missing_tags(labels, fit)[training_rows[own]].toarray()
    scores, decided = prediction.scores.copy(), prediction.decided.copy()
    scores[own] = np.where(offered > 0, offered, scores[own])
    guessed = decided[own] | (offered > 0)
    decided[own] = np.where(answers < Answer.NO, guessed, answers == Answer.YES)
    return replace(prediction, scores=scores, decided=decided)


def _answers(labels: Labels, fit: Fit) -> np.ndarray:
    columns = {concept: column for column, concept in enumerate(labels.concepts)}
    return labels.answers([columns[concept] for concept in fit.concepts])
