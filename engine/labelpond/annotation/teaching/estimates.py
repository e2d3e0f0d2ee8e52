"""How good the tags are, judged from a random sample of photos that the classifier never saw."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from labelpond.annotation.teaching.probit import Posterior

CONFIDENCE = 0.95
DRAWS = 2000
# Of the sample, the shares drawn from the tagged photos, from the others in proportion to their
# chance, and from all alike. A plain random sample would hardly ever meet a rare concept.
SAMPLE_SHARES = (0.35, 0.5, 0.15)
STRATA_PER_PROBIT = 8
WIDEST_PROBIT = 6
# The true probit is a curve over the classifier's own: a shift, a slope on either side and smooth
# bumps. Its prior was chosen on the training photos of Corel-5k and MIRFLICKR.
SHIFT, SLOPE, BUMP = 0.08, 0.25, 0.08  # deviations
HEIGHT, WIDTH = 4, 3  # of the tanh that levels the curve off, since no score is ever certain
USUAL_SHARE, BY_RARITY = 0.18, 0.2  # the rarer the concept, the emptier the low strata
# Colour and texture miss whole kinds of photo. Without the networks that read a name, the lower
# slope is this much flatter, and every deviation this much wider.
UNNAMED_SLOPE, UNNAMED_DEVIATION = 0.7, 1.3
BUMP_CENTRES = np.arange(-4, 3)


@dataclass(frozen=True)
class Interval:
    """This is an estimate with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        value, low, high = (format(each, style) for each in (self.value, self.low, self.high))
        return f"{value} ({low} to {high})"


@dataclass(frozen=True)
class Estimates:
    """These describe the whole collection's tags: the answers, and the guesses for the rest."""

    precision: Interval | None  # None if no photo has the tag
    recall: Interval
    to_find: Interval  # the photos that have the concept but not the tag
    tagged: int
    sample_size: int


def draw_sample(
    probits: np.ndarray, cut: float, count: int, random: np.random.Generator
) -> np.ndarray:
    """Draw up to `count` positions at random, with probabilities that depend on the score alone."""
    if not (count := min(count, len(probits))):
        return np.zeros(0, np.intp)
    is_tagged = probits >= cut
    parts: list[np.ndarray] = [
        is_tagged,
        ndtr(probits) * ~is_tagged,
        np.ones(len(probits), np.float32),
    ]
    chances = np.zeros(len(probits))
    for share, part in zip(SAMPLE_SHARES, parts, strict=True):
        chances += part * (share / (part.sum(dtype=np.float64) or 1))
    return random.choice(len(probits), count, replace=False, p=chances / chances.sum())


def estimate(
    unanswered: np.ndarray,
    cut: float,
    confirmed: int,
    sampled: np.ndarray,
    answers: np.ndarray,
    *,
    is_named: bool,
) -> Estimates:
    """Estimate from the probits of the `unanswered` and of the `sampled` photos.

    `answers` are the sampled photos' bools, and `confirmed` counts every photo answered with yes.
    The photos are stratified by score. The sample gives a posterior for each stratum's share of
    positives, with neighbouring strata tied by a smooth curve, and the counts are simulated from
    it. As the draws depended on scores alone, they need no weights.
    """
    random = np.random.default_rng(0)
    centres, sizes = _strata(unanswered, cut)
    tagged = confirmed + int(sizes[centres > cut].sum())
    prior = _prior((tagged + 1) / (confirmed + len(unanswered) + 2), is_named)
    curves = Posterior.fit(_basis(sampled), answers, *prior).draw(DRAWS, random)
    positives = random.binomial(sizes, ndtr(curves @ _basis(centres).T))
    right = confirmed + positives[:, centres > cut].sum(axis=1)
    missed = positives[:, centres < cut].sum(axis=1)
    recall = np.where(missed > 0, right / np.maximum(right + missed, 1), 1)
    precision = _interval(right / tagged) if tagged else None
    return Estimates(precision, _interval(recall), _interval(missed), tagged, len(answers))


def _basis(probits: np.ndarray) -> np.ndarray:
    level = HEIGHT * np.tanh(probits / WIDTH)
    bumps = np.exp(-((probits[:, None] - BUMP_CENTRES) ** 2) / 2)
    return np.column_stack([np.ones(len(level)), level.clip(max=0), level.clip(min=0), bumps])


def _prior(share: float, is_named: bool) -> tuple[np.ndarray, np.ndarray]:
    """Give the means and variances of the basis's weights, if this share of photos is tagged."""
    lower_slope = np.exp(BY_RARITY * (ndtri(USUAL_SHARE) - ndtri(min(share, 0.5))))
    lower_slope *= 1 if is_named else UNNAMED_SLOPE
    terms = [(0, SHIFT), (lower_slope, SLOPE * lower_slope), (1, SLOPE)]
    means, deviations = np.transpose([*terms, *[(0, BUMP)] * len(BUMP_CENTRES)])
    return means, (deviations * (1 if is_named else UNNAMED_DEVIATION)) ** 2


def _strata(probits: np.ndarray, cut: float) -> tuple[np.ndarray, np.ndarray]:
    """Give the middle probit and the size of each stratum that has photos. None spans the cut."""
    side = WIDEST_PROBIT * STRATA_PER_PROBIT
    steps = np.floor((probits - np.float32(cut)) * STRATA_PER_PROBIT).clip(-side, side)
    sizes = np.bincount(steps.astype(np.intp) + side)
    filled = np.flatnonzero(sizes)
    return cut + (filled - side + 0.5) / STRATA_PER_PROBIT, sizes[filled]


def _interval(draws: np.ndarray) -> Interval:
    tail = (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(draws, [0.5, tail, 1 - tail], method="nearest").tolist())
