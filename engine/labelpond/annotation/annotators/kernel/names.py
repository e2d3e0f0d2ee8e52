"""What the concepts' names alone say about a photo, through SigLIP's shared space."""

import numpy as np

from labelpond.annotation.annotators.logistic import CellSample, base_odds
from labelpond.annotation.metrics.answer_key import AnswerKey
from labelpond.arrays import Arrays

ROWS_AT_ONCE = 4096
NAMING_PHOTOS = 20_000
# How far a name sets its photos apart from the rest, in standard deviations: mean and spread.
IF_MEANINGFUL = (2.5, 1.2)
IF_CODE = (0.0, 0.7)
CONVINCING = 5  # the log likelihood by which some words must beat none, lest luck pass for meaning


def learn_names(photos: np.ndarray, key: AnswerKey, texts: np.ndarray) -> Arrays:
    """Return a linear rule for each concept whose name fits its photos. Empty if none does.

    All concepts share its three coefficients, so it holds even for one with a single photo.
    """
    named = _meaningful(photos @ texts.T, key)
    if not named.any():
        return {}
    # What all the names have in common, such as being captions, tells none of them apart.
    directions = (texts - texts[named].sum(axis=0) / (named.sum() + 2)).T * named
    centre = photos.mean(axis=0) @ directions
    matches = (photos @ directions - centre)[:, named]
    spread, odds = matches.std() + 1e-9, base_odds(key)
    terms, salience = [matches / spread, odds[named], 1], np.exp(np.minimum(matches / spread, 4))
    cells = CellSample.sample(terms, key[:, named], salience)
    slope, by_odds, shift = cells.fit(np.array([2, 1, -1.0]), prior_precision=1)
    intercepts = named * ((by_odds - 1) * odds + shift - slope / spread * centre)
    return {"weights": directions * np.float64(slope / spread), "intercepts": intercepts}


def name_evidence(rule: Arrays, photos: np.ndarray) -> np.ndarray:
    """Return what to add to each concept's log odds in the training set, photos by concepts."""
    blocks = np.split(photos, range(ROWS_AT_ONCE, len(photos), ROWS_AT_ONCE))
    evidence = [block @ rule["weights"] + rule["intercepts"] for block in blocks]
    return np.concatenate(evidence, dtype=np.float32)


def _meaningful(cosines: np.ndarray, key: AnswerKey) -> np.ndarray:
    """Sort the names into words and codes, as a mixture whose proportion is found by EM."""
    yes, no = key.tags, key.answered(~key.tags)
    present, absent = yes.sum(axis=0), no.sum(axis=0)
    with_it, without = np.maximum(present, 1), np.maximum(absent, 1)
    means = (cosines * yes).sum(axis=0) / with_it, (cosines * no).sum(axis=0) / without
    squares = (cosines - np.where(yes, *means)) ** 2 * ~key.unknown
    spread = np.sqrt(squares.sum(axis=0) / np.maximum(present + absent, 1)) + 1e-6
    judged = (present > 0) & (absent > 0)
    apart, doubt = np.clip((means[0] - means[1]) / spread, -5, 5), 1 / with_it + 1 / without
    word, code = (
        np.where(judged, _density(apart - mean, deviation**2 + doubt), 1)
        for mean, deviation in (IF_MEANINGFUL, IF_CODE)
    )
    share = 0.5
    for _ in range(50):
        chances = share * word / (share * word + (1 - share) * code)
        share = (chances.sum() + 0.5) / (len(chances) + 1)
    return (chances > 0.5) & (np.log(share * word / code + 1 - share).sum() > CONVINCING)


def _density(gaps: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return np.exp(-(gaps**2) / (2 * variances)) / np.sqrt(variances)
