"""Exact nearest neighbours, found tile by tile so that no full distance matrix is ever held."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from labelpond.annotation.distances.base import Distance, Prefilter
from labelpond.progress import Progress, unreported
from labelpond.threads import even_slices, threaded_map

TILE_REFERENCES = 8192
# Short vectors do best with tiles that stay in the processor's cache, and long ones with big tiles.
FEWEST_QUERIES, MOST_QUERIES = 256, 1024
PREPARED_VALUES = 2**24  # very long vectors leave room for fewer references
GROUPS_PER_NEIGHBOUR, FEWEST_GROUPS = 8, 256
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
    """Return the `count` nearest references of each query; there must be that many.

    Of equally distant references the earlier wins, so put them in an order that means something.
    `excluded` gives each query a range of references, start and stop, that it may not find.
    """
    if excluded is None:
        excluded = np.zeros((len(queries), 2), np.int64)
    keys = np.full((len(queries), count), NOBODY)
    length = references.shape[1]
    height = min(TILE_REFERENCES, max(MOST_QUERIES, PREPARED_VALUES // length))
    bands = even_slices(len(queries), min(MOST_QUERIES, max(FEWEST_QUERIES, 3 * length // 2)))

    def search(block: np.ndarray, top: int, band: slice) -> int:
        screen = distance.screen(block, distance.prepare(queries[band]))
        _hide(screen.estimates, excluded[band] - top)
        keys[band] = _merged(keys[band], screen, top)
        return screen.estimates.size

    done = 0
    with threaded_map(len(bands)) as each:
        for top in range(0, len(references), height):
            rows = references[top : top + height]
            pieces = [rows[piece] for piece in even_slices(len(rows), MOST_QUERIES)]
            block = np.concatenate(list(each(distance.prepare, pieces)))
            for pairs in each(partial(search, block, top), bands):
                done += pairs
                progress(done / (len(queries) * len(references)))
    return Neighbours(keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32))


def _merged(keys: np.ndarray, screen: Prefilter, top: int) -> np.ndarray:
    """Keep the nearest of those so far and of a tile, whose first reference is row `top`."""
    count = keys.shape[1]
    # The least estimates of `count` groups belong to that many references, so the count-th
    # nearest is no farther. That spares a look at nearly every other group.
    minima = _group_minima(screen.estimates, max(FEWEST_GROUPS, GROUPS_PER_NEIGHBOUR * count))
    bounds = np.partition(minima, count - 1, axis=0)[count - 1] + screen.slack
    references, queries, places = _shortlist(screen.estimates, minima, bounds.clip(max=LARGEST))
    candidates = np.full((len(keys), count + places.max(initial=0) + 1), NOBODY)
    candidates[:, :count] = keys
    bits = screen.measure(references, queries).view(np.int32).astype(np.int64)
    candidates[queries, count + places] = bits << 32 | top + references
    candidates.sort()
    return candidates[:, :count]


def _hide(tile: np.ndarray, ranges: np.ndarray) -> None:
    ranges = ranges.clip(0, len(tile))
    for query in np.flatnonzero(ranges[:, 0] < ranges[:, 1]):
        tile[ranges[query, 0] : ranges[query, 1], query] = np.inf


def _group_minima(tile: np.ndarray, groups: int) -> np.ndarray:
    """Return each group's minimum, groups by queries. Reference r is in group r % groups."""
    minima = np.full((groups, tile.shape[1]), np.inf, np.float32)
    for rows in np.split(tile, range(groups, len(tile), groups)):
        np.minimum(minima[: len(rows)], rows, out=minima[: len(rows)])
    return minima


@njit(cache=True, nogil=True)
def _shortlist(tile: np.ndarray, minima: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """List the pairs within their query's bound, as reference, query and count within the query.

    Each reference's pairs come together, so that measuring them fetches it from memory once.
    """
    found, total = np.empty((3, tile.size + 1), np.int32), 0  # only the part in use takes memory
    hopeful = np.empty(len(bounds), np.uint32)
    for group in range(len(minima)):
        # Writing first and counting after avoids branches that no processor can predict.
        passed = 0
        for query in range(len(bounds)):
            hopeful[passed] = query
            passed += minima[group, query] <= bounds[query]
        for reference in range(group, len(tile), len(minima)):
            for index in range(passed):
                found[0, total], found[1, total] = reference, hopeful[index]
                total += tile[reference, hopeful[index]] <= bounds[hopeful[index]]
    counts = np.zeros(len(bounds), np.int32)
    for pair in range(total):
        found[2, pair] = counts[found[1, pair]]
        counts[found[1, pair]] += 1
    return found[:, :total]
