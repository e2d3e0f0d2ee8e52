"""Iterative refinement: the search for PATSI's neighbour count k and threshold t."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from labelpond.progress import Progress

ROUNDS = 4
COARSE_KS = 12
COARSE_TS = 32
ZOOM_POINTS = 7
T_DECIMALS = 4
LOWEST_T = 0.001

Objective = Literal["f_macro", "map"]


@dataclass(frozen=True)
class Surface:
    ks: np.ndarray
    ts: np.ndarray
    quality: np.ndarray  # ks by ts
    chosen_k: int | None = None  # if set, the peak is the best cell of this k

    @property
    def peak(self) -> tuple[int, int]:
        """Return the best cell.

        Of equal ones it is the lowest k, and the middle of its thresholds.
        """
        row = int(self.quality.max(axis=1).argmax())
        if self.chosen_k:
            row = int(self.ks.searchsorted(self.chosen_k))
        columns = np.flatnonzero(self.quality[row] == self.quality[row].max())
        return row, int(columns[len(columns) // 2])

    def as_json(self) -> dict[str, Any]:
        axes = {"k": self.ks.tolist(), "t": self.ts.tolist()}
        return axes | {"quality": self.quality.round(6).tolist(), "objective": "f_macro"}


@dataclass(frozen=True)
class Curve:
    """The quality at each tried value of one parameter."""

    parameter: str
    values: np.ndarray
    quality: np.ndarray
    objective: Objective

    @property
    def best(self) -> float:
        return self.values[self.quality.argmax()].item()

    def as_json(self) -> dict[str, Any]:
        values, quality = self.values.tolist(), self.quality.round(6).tolist()
        return vars(self) | {"values": values, "quality": quality}


def coarse_ks(highest: int) -> np.ndarray:
    """Return distinct whole numbers from 1 to `highest`, evenly spaced in their logarithm."""
    return np.unique(np.geomspace(1, highest, COARSE_KS).round().astype(np.int64))


def coarse_ts(lowest: float, highest: float) -> np.ndarray:
    """Return distinct thresholds between these, evenly spaced in their logarithm."""
    return np.unique(np.geomspace(max(lowest, LOWEST_T), highest, COARSE_TS).round(T_DECIMALS))


def refine(
    quality: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ks: np.ndarray,
    ts: np.ndarray,
    progress: Progress,
    chosen_k: int | None = None,
) -> Surface:
    """Score a grid, add lines around its best cell, and repeat. A lone k or t stays fixed."""
    for done in range(1, ROUNDS + 1):
        surface = Surface(ks, ts, quality(ks, ts), chosen_k)
        row, column = surface.peak
        ks, ts = _zoomed(ks, row, decimals=0), _zoomed(ts, column, T_DECIMALS)
        progress(done / ROUNDS)
    return surface


def refine_k(mean_ap: Callable[[int], float], ks: np.ndarray, progress: Progress) -> Curve:
    """Search as `refine` does but along k alone, since a ranking has no threshold."""
    known = cache(mean_ap)
    line = refine(lambda ks, _: np.array([[known(k)] for k in ks]), ks, np.zeros(1), progress)
    return Curve("k", line.ks, line.quality[:, 0], "map")


def _zoomed(axis: np.ndarray, best: int, decimals: int) -> np.ndarray:
    if len(axis) == 1:
        return axis
    around = axis[max(best - 1, 0) : best + 2]
    finer = np.linspace(around[0], around[-1], ZOOM_POINTS + 2).round(decimals)
    return np.union1d(axis, finer.astype(axis.dtype))
