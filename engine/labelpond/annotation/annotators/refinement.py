"""Iterative refinement: the search for PATSI's neighbour count k and threshold t."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelpond.progress import Progress

ROUNDS = 4
COARSE_KS = 12
COARSE_TS = 32
ZOOM_POINTS = 7
T_DECIMALS = 4


@dataclass(frozen=True)
class Surface:
    ks: np.ndarray
    ts: np.ndarray
    quality: np.ndarray  # ks by ts

    @property
    def peak(self) -> tuple[int, int]:
        """The best cell. Of equal ones: the lowest k, and the middle of its equal thresholds."""
        row = int(self.quality.max(axis=1).argmax())
        columns = np.flatnonzero(self.quality[row] == self.quality[row].max())
        return row, int(columns[len(columns) // 2])


def coarse_ks(highest: int) -> np.ndarray:
    return np.unique(np.geomspace(1, highest, COARSE_KS).round().astype(np.int64))


def coarse_ts(lowest: float, highest: float) -> np.ndarray:
    return np.unique(np.geomspace(lowest, highest, COARSE_TS).round(T_DECIMALS))


def refine(
    quality: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ks: np.ndarray,
    ts: np.ndarray,
    progress: Progress,
) -> Surface:
    """Scores a grid, adds lines around its best cell, and repeats. A lone k or t stays fixed."""
    for done in range(1, ROUNDS + 1):
        surface = Surface(ks, ts, quality(ks, ts))
        row, column = surface.peak
        ks, ts = _zoomed(ks, row, decimals=0), _zoomed(ts, column, T_DECIMALS)
        progress(done / ROUNDS)
    return surface


def _zoomed(axis: np.ndarray, best: int, decimals: int) -> np.ndarray:
    if len(axis) == 1:
        return axis
    around = axis[max(best - 1, 0) : best + 2]
    finer = np.linspace(around[0], around[-1], ZOOM_POINTS + 2).round(decimals)
    return np.union1d(axis, finer.astype(axis.dtype))
