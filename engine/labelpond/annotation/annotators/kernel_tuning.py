"""Kernel PDA's regression: its settings, the search for them, and the fit to all photos."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pydantic import Field

from labelpond.annotation.annotators import ridge
from labelpond.annotation.annotators.roster import Roster
from labelpond.annotation.metrics.ranking import mean_average_precision
from labelpond.parameters import Parameters
from labelpond.progress import Progress, between

SEARCH_PHOTOS = 2000
SHARPNESSES = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
PENALTIES = (0.03, 0.1, 0.3, 1, 3, 10)
USUAL = (2, 0.3)
SHARP = 16
# Over the root of the number of labels, about what one setting gains on the next by luck.
LUCK = 0.1

Cell = tuple[int, int]


@dataclass(frozen=True)
class Solution:
    sharpness: float
    penalty: float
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
        self, roster: Roster, fused: np.ndarray, baseline: np.ndarray, progress: Progress
    ) -> Solution:
        """Regresses what the tags add to the `baseline`. Copies count as one photo."""
        firsts, merged = np.unique(roster.copies[:, 0], return_inverse=True)
        truth = np.logical_or.reduceat(roster.tags, firsts)
        fused, baseline = fused[firsts], baseline[firsts]
        tried = np.unique(merged[roster.sample(SEARCH_PHOTOS)])
        sharpness, penalty = self._search(
            fused[tried], truth[tried], baseline[tried], between(progress, 0, 0.3)
        )
        if len(fused) <= 2 * self.landmarks:
            anchors, gram = np.arange(len(fused)), ridge.kernel(_cosines(fused), sharpness)
            progress(0.5)
            solved = ridge.solve_exactly(gram, truth - baseline, penalty)
        else:
            anchors = ridge.choose_landmarks(truth, self.landmarks, roster.training.seed)
            solved = ridge.solve_low_rank(
                fused, truth - baseline, anchors, sharpness, penalty, between(progress, 0.3, 1)
            )
        held_out = (baseline + solved.held_out)[merged]
        return Solution(sharpness, penalty, firsts[anchors], solved.weights, held_out)

    def _search(
        self, fused: np.ndarray, truth: np.ndarray, baseline: np.ndarray, progress: Progress
    ) -> tuple[float, float]:
        """Climbs from the usual values while leave-one-out mAP gains more than luck would."""
        down = (self.sharpness,) if self.sharpness else SHARPNESSES
        across = (self.penalty,) if self.penalty else PENALTIES
        cosines, margin = _cosines(fused), LUCK / np.sqrt(truth.sum())

        @cache
        def quality(cell: Cell) -> float:
            progress(1 - 0.85 ** quality.cache_info().currsize)
            gram = ridge.kernel(cosines.copy(), down[cell[0]])
            held_out = ridge.solve_exactly(gram, truth - baseline, across[cell[1]]).held_out
            return mean_average_precision(baseline + held_out, truth)

        here = (_position(down, USUAL[0]), _position(across, USUAL[1]))
        # A fine pattern is invisible from the usual values, so one far cell is always tried.
        far = (_position(down, SHARP), here[1])
        while steps := {far, *_around(here, len(down), len(across))} - {here}:
            best = max(sorted(steps), key=quality)
            if quality(best) <= quality(here) + margin:
                break
            here = best
        return down[here[0]], across[here[1]]


def _cosines(fused: np.ndarray) -> np.ndarray:
    single = fused.astype(np.float32)
    return single @ single.T


def _position(axis: tuple[float, ...], value: float) -> int:
    return axis.index(value) if value in axis else 0


def _around(cell: Cell, rows: int, columns: int) -> list[Cell]:
    row, column = cell
    steps = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [step for step in steps if 0 <= step[0] < rows and 0 <= step[1] < columns]
