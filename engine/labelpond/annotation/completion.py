"""Filling the gaps in the training photos' own labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from labelpond.annotation.annotators.base import Fit
from labelpond.annotation.blocks import blocks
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
    columns = _columns(labels, fit)
    parts = (labels.take(rows).answers(columns) for rows in blocks(len(labels), len(columns)))
    return np.concatenate([answers.min(axis=1) < Answer.NO for answers in parts])


def missing_tags(labels: Labels, fit: Fit) -> sparse.csr_array:
    """Give the chance of each absent keyword that is worth offering, photos by the fit's concepts.

    `labels` are those of the training photos, each of which the fit judged from all the others.
    """
    shape = (len(labels), len(fit.concepts))
    if (suspects := fit.suspects) is None or not len(suspects.offered) or not len(labels):
        return sparse.csr_array(shape, dtype=np.float32)
    rows, columns = suspects.rows[suspects.offered], suspects.columns[suspects.offered]
    photos, down = np.unique(rows, return_inverse=True)
    concepts, across = np.unique(_columns(labels, fit)[columns], return_inverse=True)
    is_open = labels.take(photos).answers(concepts)[down, across] < Answer.NO
    chances = suspects.doubt[suspects.offered][is_open]
    return sparse.csr_array((chances, (rows[is_open], columns[is_open])), shape)


def completed(
    parts: Iterable[Prediction], training_rows: np.ndarray, labels: Labels, fit: Fit
) -> Iterator[Prediction]:
    """Make the tags of training photos their answers, with the gaps filled, part by part.

    `training_rows` gives each predicted photo's row in the training `labels`, or -1. A fit learns
    that its own photos lack their missing keywords, so those come from `missing_tags`.
    """
    missing, columns, start = missing_tags(labels, fit), _columns(labels, fit), 0
    for part in parts:
        rows, start = training_rows[start : start + len(part.scores)], start + len(part.scores)
        if len(own := np.flatnonzero(rows >= 0)):
            answers, offered = labels.take(rows[own]).answers(columns), missing[rows[own]].toarray()
            scores, decided = part.scores.copy(), part.decided.copy()
            scores[own] = np.where(offered > 0, offered, scores[own])
            guessed = decided[own] | (offered > 0)
            decided[own] = np.where(answers < Answer.NO, guessed, answers == Answer.YES)
            yield replace(part, scores=scores, decided=decided)
        else:
            yield part


def _columns(labels: Labels, fit: Fit) -> np.ndarray:
    """Find the fit's concepts among those of the labels."""
    columns = {concept: column for column, concept in enumerate(labels.concepts)}
    return np.array([columns[concept] for concept in fit.concepts], int)
