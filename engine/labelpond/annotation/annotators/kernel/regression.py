"""Kernel PDA's regression: its settings, the search for them, and the fit to all photos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import expit

from labelpond.annotation.annotators.kernel import ridge
from labelpond.annotation.annotators.logistic import base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.parameters import Parameters
from labelpond.progress import Progress, between


class Hyperparameters(NamedTuple):
    sharpness: float
    penalty: float
    name_share: float  # how far the regression starts from the names rather than the prevalence

    def baseline(self, odds: np.ndarray, names: np.ndarray) -> np.ndarray:
        return self.name_share * expit(odds + names) + (1 - self.name_share) * expit(odds)


SEARCH_PHOTOS = 2000
SHARPNESSES = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
PENALTIES = (0.03, 0.1, 0.3, 1, 3, 10)
NAME_SHARES = (0, 0.5, 1)
USUAL = Hyperparameters(2, 0.3, 0.5)
SHARP = 16  # a fine pattern is invisible from the usual values, so this is always tried too
# Over the root of the number of labels: the share of the missing mAP that luck may seem to win.
LUCK = 0.3


@dataclass(frozen=True)
class Solution:
    choice: Hyperparameters
    landmarks: np.ndarray  # places
    weights: np.ndarray  # landmarks by concepts
    held_out: np.ndarray  # places by concepts, baseline included


class Kernel(Parameters):
    sharpness: float | None = Field(
        None,
        ge=0.1,
        le=50,
        description="The kernel is exp(-sharpness × cosine distance). Leave empty to tune it.",
    )
    penalty: float | None = Field(
        None, ge=0.01, le=1000, description="The ridge penalty. Leave empty to tune it."
    )
    landmarks: int = Field(
        4096,
        ge=10,
        le=16_384,
        description="With over twice as many training photos, only this many anchor the kernel.",
    )

    def solve(
        self, ordered: OrderedPhotos, fused: np.ndarray, names: np.ndarray, progress: Progress
    ) -> Solution:
        """Regresses what the tags add to the baseline. Copies count as one photo."""
        firsts, merged = np.unique(ordered.copies[:, 0], return_inverse=True)
        truth, odds = np.logical_or.reduceat(ordered.tags, firsts), base_odds(ordered.tags)
        fused, names = fused[firsts], names[firsts]
        tried = np.unique(merged[ordered.sample(SEARCH_PHOTOS)])
        choice = self._search(
            fused[tried], truth[tried], odds, names[tried], between(progress, 0, 0.3)
        )
        (sharpness, penalty, _), baseline = choice, choice.baseline(odds, names)
        if len(fused) <= 2 * self.landmarks:
            anchors, gram = np.arange(len(fused)), ridge.kernel(_cosines(fused), sharpness)
            progress(0.5)
            solved = ridge.solve_exactly(gram, truth - baseline, penalty)
        else:
            anchors = ridge.choose_landmarks(truth, self.landmarks, ordered.training.seed)
            solved = ridge.solve_low_rank(
                fused, truth - baseline, anchors, sharpness, penalty, between(progress, 0.3, 1)
            )
        held_out = (baseline + solved.held_out)[merged]
        return Solution(choice, firsts[anchors], solved.weights, held_out)

    def _search(
        self,
        fused: np.ndarray,
        truth: np.ndarray,
        odds: np.ndarray,
        names: np.ndarray,
        progress: Progress,
    ) -> Hyperparameters:
        """Climbs from the usual values while leave-one-out mAP gains more than luck would."""
        axes = (
            (self.sharpness,) if self.sharpness else SHARPNESSES,
            (self.penalty,) if self.penalty else PENALTIES,
            NAME_SHARES if names.any() else (0,),
        )
        cosines, margin = _cosines(fused), LUCK / np.sqrt(truth.sum())

        @cache
        def quality(choice: Hyperparameters) -> float:
            progress(1 - 0.9 ** quality.cache_info().currsize)
            gram = ridge.kernel(cosines.copy(), choice.sharpness)
            baseline = choice.baseline(odds, names)
            held_out = ridge.solve_exactly(gram, truth - baseline, choice.penalty).held_out
            return mean_average_precision(baseline + held_out, truth)

        here = Hyperparameters(
            *(v if v in axis else axis[0] for v, axis in zip(USUAL, axes, strict=True))
        )
        far = [] if self.sharpness else [here._replace(sharpness=SHARP)]
        while steps := [*_steps(here, axes), *far]:
            best = max(steps, key=quality)
            if quality(best) <= quality(here) + margin * (1 - quality(here)):
                break
            here = best
        return here


def _cosines(fused: np.ndarray) -> np.ndarray:
    single = fused.astype(np.float32)
    return single @ single.T


def _steps(here: Hyperparameters, axes: Sequence[tuple[float, ...]]) -> Iterator[Hyperparameters]:
    for name, value, axis in zip(here._fields, here, axes, strict=True):
        index = axis.index(value)
        for other in (*axis[max(index - 1, 0) : index], *axis[index + 1 : index + 2]):
            yield here._replace(**{name: other})
