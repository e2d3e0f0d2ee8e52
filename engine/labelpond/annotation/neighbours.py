"""Exact nearest neighbours, found tile by tile so that no full distance matrix is ever held."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Distance, Screen
from labelpond.progress import Progress, unreported
from labelpond.threads import threaded_map

TILE_QUERIES = 256
TILE_REFERENCES = 8192
PREPARED_VALUES = 2**24  # long vectors make tiles narrower
GROUPS_A_NEIGHBOUR = 8
LARGEST = np.finfo(np.float32).max
# A key is a distance's bits above a reference's row, so sorting keys also settles ties.
NOBODY = np.int64(np.float32(np.inf).view(np.int32)) << 32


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
    keys = np.full((len(queries), count), NOBODY)
    width = min(TILE_REFERENCES, max(TILE_QUERIES, PREPARED_VALUES // references.shape[1]))
    bands = [slice(top, top + TILE_QUERIES) for top in range(0, len(queries), TILE_QUERIES)]

    def search(block: np.ndarray, left: int, band: slice) -> int:
        screen = distance.screen(distance.prepare(queries[band]), block)
        keys[band] = _merged(keys[band], screen, left, excluded[band] - left)
        return screen.estimates.size

    done = 0
    with threaded_map(len(bands)) as each:
        for left in range(0, len(references), width):
            rows = references[left : left + width]
            parts = each(distance.prepare, np.array_split(rows, -(-len(rows) // TILE_QUERIES)))
            for pairs in each(partial(search, np.concatenate(list(parts)), left), bands):
                done += pairs
                progress(done / (len(queries) * len(references)))
    return Neighbours(keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32))


def _merged(keys: np.ndarray, screen: Screen, left: int, excluded: np.ndarray) -> np.ndarray:
    """The nearest among those kept so far and a tile's."""
    count = keys.shape[1]
    # The least estimates of `count` groups belong to that many references, so the count-th
    # nearest is no farther. That spares a look at nearly every other group.
    minima = _group_minima(screen.estimates, excluded, GROUPS_A_NEIGHBOUR * max(count, 32))
    bounds = np.partition(minima, count - 1, axis=1)[:, count - 1] + screen.slack
    rows, columns, places = _shortlist(screen.estimates, minima, bounds)
    candidates = np.full((len(keys), count + places.max(initial=0) + 1), NOBODY)
    candidates[:, :count] = keys
    bits = screen.measure(rows, columns).view(np.int32).astype(np.int64)
    candidates[rows, count + places] = bits << 32 | left + columns
    candidates.sort()
    return candidates[:, :count]


@njit(cache=True, nogil=True)
def _group_minima(tile: np.ndarray, excluded: np.ndarray, groups: int) -> np.ndarray:
    """Column c is in group c % groups. Excluded pairs are made infinite in the tile itself."""
    minima = np.full((len(tile), groups), np.inf, np.float32)
    for row in range(len(tile)):
        least = minima[row]
        tile[row, max(0, excluded[row, 0]) : max(0, excluded[row, 1])] = np.inf
        for start in range(0, tile.shape[1], groups):
            part = tile[row, start : start + groups]
            for group in range(len(part)):
                least[group] = part[group] if part[group] < least[group] else least[group]
    return minima


@njit(cache=True, nogil=True)
def _shortlist(tile: np.ndarray, minima: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The finite estimates within their row's bound: rows, columns, and places in each row."""
    found, total = np.empty((3, tile.size + 1), np.int32), 0  # only the part in use takes memory
    for row in range(len(tile)):
        bound, first = min(bounds[row], LARGEST), total
        for group in range(minima.shape[1]):
            if minima[row, group] <= bound:
                for column in range(group, tile.shape[1], minima.shape[1]):
                    found[1, total] = column
                    total += tile[row, column] <= bound
        for pair in range(first, total):
            found[0, pair], found[2, pair] = row, pair - first
    return found[:, :total]
