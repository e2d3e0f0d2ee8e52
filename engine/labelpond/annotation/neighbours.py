"""Exact nearest neighbours, found tile by tile so that no full distance matrix is ever held."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Distance, Screen
from labelpond.progress import Progress, unreported
from labelpond.threads import thread_count, threaded_map

TILE_QUERIES = 1024
TILE_REFERENCES = 8192
PREPARED_VALUES = 2**24  # long vectors make tiles narrower
FEWEST_ROWS_A_THREAD = 64
GROUPS_A_NEIGHBOUR, FEWEST_GROUPS = 8, 256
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
    bands = _bands(len(queries))

    def search(block: np.ndarray, left: int, band: slice) -> int:
        screen = distance.screen(distance.prepare(queries[band]), block)
        _hide(screen.estimates, excluded[band] - left)
        keys[band] = _merged(keys[band], screen, left)
        return screen.estimates.size

    done = 0
    with threaded_map(len(bands)) as each:
        for left in range(0, len(references), width):
            rows = references[left : left + width]
            parts = each(distance.prepare, [rows[band] for band in _bands(len(rows))])
            for pairs in each(partial(search, np.concatenate(list(parts)), left), bands):
                done += pairs
                progress(done / (len(queries) * len(references)))
    return Neighbours(keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32))


def _bands(rows: int) -> list[slice]:
    """Equal ones, and as many for each thread."""
    threads = max(1, min(thread_count(), rows // FEWEST_ROWS_A_THREAD))
    count = threads * math.ceil(rows / (threads * TILE_QUERIES))
    return [slice(rows * index // count, rows * (index + 1) // count) for index in range(count)]


def _merged(keys: np.ndarray, screen: Screen, left: int) -> np.ndarray:
    """The nearest among those kept so far and a tile's."""
    count = keys.shape[1]
    # The least estimates of `count` groups belong to that many references, so the count-th
    # nearest is no farther. That spares a look at nearly every other group.
    minima = _group_minima(screen.estimates, max(FEWEST_GROUPS, GROUPS_A_NEIGHBOUR * count))
    bounds = np.partition(minima, count - 1, axis=1)[:, count - 1] + screen.slack
    rows, columns, places = _shortlist(screen.estimates, minima, bounds)
    candidates = np.full((len(keys), count + places.max(initial=0) + 1), NOBODY)
    candidates[:, :count] = keys
    bits = screen.measure(rows, columns).view(np.int32).astype(np.int64)
    candidates[rows, count + places] = bits << 32 | left + columns
    candidates.sort()
    return candidates[:, :count]


def _hide(tile: np.ndarray, ranges: np.ndarray) -> None:
    ranges = ranges.clip(0, tile.shape[1])
    for row in np.flatnonzero(ranges[:, 0] < ranges[:, 1]):
        tile[row, ranges[row, 0] : ranges[row, 1]] = np.inf


def _group_minima(tile: np.ndarray, groups: int) -> np.ndarray:
    """Column c is in group c % groups."""
    whole = tile.shape[1] // groups
    folded, rest = np.split(tile, [whole * groups], axis=1)
    minima = folded.reshape(len(tile), whole, groups).min(axis=1, initial=np.inf)
    np.minimum(minima[:, : rest.shape[1]], rest, out=minima[:, : rest.shape[1]])
    return minima


@njit(cache=True, nogil=True)
def _shortlist(tile: np.ndarray, minima: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The finite estimates within their row's bound: rows, columns, and places in each row."""
    found, total = np.empty((3, tile.size + 1), np.int32), 0  # only the part in use takes memory
    groups = np.empty(minima.shape[1], np.int32)
    for row in range(len(tile)):
        bound, first = min(bounds[row], LARGEST), total
        # Writing first and counting after avoids branches that no processor can predict.
        passed = 0
        for group in range(len(groups)):
            groups[passed] = group
            passed += minima[row, group] <= bound
        for start in range(0, tile.shape[1], len(groups)):
            for index in range(passed):
                column = start + groups[index]
                if column < tile.shape[1]:
                    found[1, total] = column
                    total += tile[row, column] <= bound
        for pair in range(first, total):
            found[0, pair], found[2, pair] = row, pair - first
    return found[:, :total]
