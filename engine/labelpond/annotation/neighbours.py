"""Exact nearest neighbours, found tile by tile so that no full distance matrix is ever held."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Distance
from labelpond.progress import Progress, unreported

TILE_QUERIES = 512
TILE_REFERENCES = 1024


@dataclass(frozen=True)
class Neighbours:
    """Queries by neighbours, nearest first."""

    rows: np.ndarray  # int32, rows of the references
    distances: np.ndarray  # float32


def nearest(
    queries: np.ndarray,
    references: np.ndarray,
    distance: Distance,
    count: int,
    *,
    excluded: np.ndarray | None = None,
    progress: Progress = unreported,
) -> Neighbours:
    """The `count` nearest references of each query; there must be that many.

    Of equally distant references the earlier wins, so put them in an order that means something.
    `excluded` gives each query a range of references, start and stop, that it may not find.
    """
    if excluded is None:
        excluded = np.zeros((len(queries), 2), np.int64)
    rows = np.zeros((len(queries), count), np.int32)
    distances = np.full((len(queries), count), np.inf, np.float32)
    tiles = product(
        range(0, len(queries), TILE_QUERIES), range(0, len(references), TILE_REFERENCES)
    )
    done = 0
    for top, left in tiles:
        band = slice(top, top + TILE_QUERIES)
        tile = distance.between(queries[band], references[left : left + TILE_REFERENCES])
        _keep_nearest(tile, left, excluded[band], rows[band], distances[band])
        done += tile.size
        progress(done / (len(queries) * len(references)))
    return Neighbours(rows, distances)


@njit(cache=True, nogil=True)
def _keep_nearest(
    tile: np.ndarray, left: int, excluded: np.ndarray, rows: np.ndarray, distances: np.ndarray
) -> None:
    """Inserts a tile's distances into each query's sorted list."""
    for query in range(len(tile)):
        start, stop = excluded[query]
        kept_rows, kept = rows[query], distances[query]
        farthest = kept[-1]
        for column in range(tile.shape[1]):
            distance = tile[query, column]
            if distance >= farthest or start <= left + column < stop:
                continue
            place = len(kept) - 1
            while place > 0 and kept[place - 1] > distance:
                kept[place], kept_rows[place] = kept[place - 1], kept_rows[place - 1]
                place -= 1
            kept[place], kept_rows[place] = distance, left + column
            farthest = kept[-1]
