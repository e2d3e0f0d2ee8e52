"""Kernel PDA's regression: its settings, the search for them, and the fit to all photos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import expit

from labelpond.annotation.annotators.concept_groups import ConceptGroup, concept_groups
from labelpond.annotation.annotators.kernel import ridge
from labelpond.annotation.annotators.logistic import base_odds
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.metrics.answer_key import AnswerKey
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
NOISE_MARGIN = 0.3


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
        """Regress what the tags add to the baseline. Copies count as one photo."""
        firsts, merged = np.unique(ordered.copies[:, 0], return_inverse=True)
        key = AnswerKey(
            np.logical_or.reduceat(ordered.tags, firsts),
            np.logical_and.reduceat(ordered.key.unknown, firsts),
        )
        fused, names, odds = fused[firsts], names[firsts], base_odds(ordered.key)
        # The search solves for all its concepts at once, so it takes the group with most tags.
        main = max(concept_groups(key), key=lambda group: key.tags[:, group.columns].sum())
        is_asked = ~key.unknown[:, main.columns].min(axis=1)
        tried = np.unique(merged[ordered.sample(SEARCH_PHOTOS, is_asked[merged])])
        choice = self._search(
            fused[tried],
            key[tried][:, main.columns],
            odds[main.columns],
            names[tried][:, main.columns],
            between(progress, 0, 0.3),
        )
        baseline = choice.baseline(odds, names)
        anchors, solved = self._solve_groups(
            fused, key, baseline, choice, ordered.training.seed, between(progress, 0.3, 1)
        )
        held_out = (baseline + solved.held_out)[merged]
        return Solution(choice, firsts[anchors], solved.weights, held_out)

    def _solve_groups(
        self,
        fused: np.ndarray,
        key: AnswerKey,
        baseline: np.ndarray,
        choice: Hyperparameters,
        seed: int,
        progress: Progress,
    ) -> tuple[np.ndarray, ridge.Regression]:
        """Fit each group of concepts on its own photos, and return the rows that anchor any."""
        groups, targets = concept_groups(key), residuals(key, baseline)
        landmarks = ridge.choose_landmarks(key.tags, self.landmarks, seed)
        weights, held_out = np.zeros_like(targets), np.zeros_like(targets)
        is_anchor = np.zeros(len(fused), bool)
        for done, group in enumerate(groups):
            share = between(progress, done / len(groups), (done + 1) / len(groups))
            anchors, solved = self._solve_group(fused, targets, group, landmarks, choice, share)
            columns = np.arange(targets.shape[1])[group.columns]
            weights[np.ix_(anchors, columns)], held_out[:, columns] = (
                solved.weights,
                solved.held_out,
            )
            is_anchor[anchors] = True
        return np.flatnonzero(is_anchor), ridge.Regression(weights[is_anchor], held_out)

    def _solve_group(
        self,
        fused: np.ndarray,
        targets: np.ndarray,
        group: ConceptGroup,
        landmarks: np.ndarray,
        choice: Hyperparameters,
        progress: Progress,
    ) -> tuple[np.ndarray, ridge.Regression]:
        """Solve for one group's concepts, with out-of-sample values for photos outside it too."""
        vectors, own = fused[group.rows], targets[group.rows][:, group.columns]
        rows, (sharpness, penalty, _) = np.arange(len(fused))[group.rows], choice
        if len(rows) <= 2 * self.landmarks:
            anchors, gram = rows, ridge.kernel(_cosines(vectors), sharpness)
            progress(0.3)
            solved = ridge.solve_exactly(gram, own, penalty)
        else:
            anchors = landmarks
            solved = ridge.solve_low_rank(
                vectors, own, fused[anchors], sharpness, penalty, progress
            )
        values = np.empty((len(fused), own.shape[1]), own.dtype)
        values[rows] = solved.held_out
        if len(others := np.delete(np.arange(len(fused)), rows)):
            values[others] = ridge.regress(fused[others], fused[anchors], solved.weights, sharpness)
        return anchors, ridge.Regression(solved.weights, values)

    def _search(
        self,
        fused: np.ndarray,
        key: AnswerKey,
        odds: np.ndarray,
        names: np.ndarray,
        progress: Progress,
    ) -> Hyperparameters:
        """Climb from the usual values while leave-one-out mAP gains more than luck would."""
        axes = (
            (self.sharpness,) if self.sharpness else SHARPNESSES,
            (self.penalty,) if self.penalty else PENALTIES,
            NAME_SHARES if names.any() else (0,),
        )
        cosines, margin = _cosines(fused), NOISE_MARGIN / np.sqrt(max(key.tags.sum(), 1))

        @cache
        def quality(choice: Hyperparameters) -> float:
            progress(1 - 0.9 ** quality.cache_info().currsize)
            gram = ridge.kernel(cosines.copy(), choice.sharpness)
            baseline = choice.baseline(odds, names)
            held_out = ridge.solve_exactly(gram, residuals(key, baseline), choice.penalty).held_out
            return key.mean_ap(baseline + held_out)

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


def residuals(key: AnswerKey, baseline: np.ndarray) -> np.ndarray:
    """Give what the tags add to the baseline. An unknown cell adds nothing."""
    return (key.tags - baseline) * ~key.unknown


def _cosines(fused: np.ndarray) -> np.ndarray:
    single = fused.astype(np.float32)
    return single @ single.T


def _steps(here: Hyperparameters, axes: Sequence[tuple[float, ...]]) -> Iterator[Hyperparameters]:
    for name, value, axis in zip(here._fields, here, axes, strict=True):
        index = axis.index(value)
        for other in (*axis[max(index - 1, 0) : index], *axis[index + 1 : index + 2]):
            yield here._replace(**{name: other})
